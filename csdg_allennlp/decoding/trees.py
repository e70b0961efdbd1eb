"""The best tree with exactly one root. Scores are (dependent, head), with the root at 0."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import as_strided

_LARGEST_SCORE = 1e6


def finite(scores: np.ndarray) -> np.ndarray:
    """A float64 copy within bounds, where NaN is the lowest score."""
    return np.fmin(np.fmax(scores, -_LARGEST_SCORE, dtype=np.float64), _LARGEST_SCORE)


def spanning_tree(scores: np.ndarray) -> list[int]:
    """The head of each word, where arcs may cross."""
    scores = _without_loops(scores)
    heads = _chu_liu_edmonds(scores)
    if heads.count(0) > 1:
        # A root arc now costs more than any other head could lose, so only one is taken.
        scores[:, 0] -= 4 * _LARGEST_SCORE
        heads = _chu_liu_edmonds(scores)
    return heads


def _without_loops(scores: np.ndarray) -> np.ndarray:
    """A bounded copy, of one sentence or of a batch."""
    scores, words = finite(scores), np.arange(scores.shape[-1])
    scores[..., words, words] = -np.inf
    return scores


def _find_cycle(heads: list[int]) -> list[int]:
    """The words of one cycle, or none. `heads` has a place for the root too."""
    first_reached_from = [0] * len(heads)
    for start in range(1, len(heads)):
        word = start
        while word and not first_reached_from[word]:
            first_reached_from[word], word = start, heads[word]
        if word and first_reached_from[word] == start:
            cycle = [word]
            while heads[cycle[-1]] != word:
                cycle.append(heads[cycle[-1]])
            return cycle
    return []


def _chu_liu_edmonds(scores: np.ndarray) -> list[int]:
    """The best heads with any number of roots. Each cycle is merged into its first word."""
    heads: list[int] = scores.argmax(1).tolist()
    merges: list[tuple[list[int], list[int], np.ndarray, np.ndarray]] = []
    while cycle := _find_cycle(heads):
        scores = scores if merges else scores.copy()
        inner = [heads[word] for word in cycle]
        # What a word of the cycle gains by another head, and what others get from a head in it.
        entering, leaving = scores[cycle] - scores[cycle, inner][:, None], scores[:, cycle]
        merges.append((cycle, inner, entering.argmax(0), leaving.argmax(1)))
        merged, members = cycle[0], set(cycle)
        scores[:, cycle] = -np.inf
        scores[:, merged], scores[merged] = leaving.max(1), entering.max(0)
        scores[merged, cycle] = -np.inf
        heads = [0 if w in members else merged if h in members else h for w, h in enumerate(heads)]
        heads[merged] = int(scores[merged].argmax())
    for cycle, inner, entered_at, left_from in reversed(merges):
        merged, outside = cycle[0], heads[cycle[0]]
        heads = [cycle[left_from[w]] if h == merged else h for w, h in enumerate(heads)]
        for word, head in zip(cycle, inner, strict=True):
            heads[word] = head
        heads[cycle[entered_at[outside]]] = outside
    return heads[1:]


def is_projective(heads: Sequence[int]) -> bool:
    """Whether no two arcs cross, given the head of each word."""
    open_ends: list[int] = []
    spans = sorted((min(arc), -max(arc)) for arc in enumerate(heads, 1))
    for start, negative_end in spans:
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        if open_ends and -negative_end > open_ends[-1]:
            return False
        open_ends.append(-negative_end)
    return True


def best_trees(scores: np.ndarray, lengths: Sequence[int], projective: bool) -> list[list[int]]:
    """Decode a padded batch. Most often the best heads are such a tree already."""
    is_padding = np.arange(scores.shape[2]) > np.array(lengths)[:, None, None]
    best = np.where(is_padding, -np.inf, _without_loops(scores)).argmax(2).tolist()
    trees = [heads[1 : n + 1] for heads, n in zip(best, lengths, strict=True)]
    unfit = [
        index
        for index, tree in enumerate(trees)
        if tree.count(0) != 1 or _find_cycle([0, *tree]) or (projective and not is_projective(tree))
    ]
    if projective and unfit:
        repaired = eisner(scores[unfit], [lengths[index] for index in unfit])
    else:
        repaired = [spanning_tree(scores[i, : lengths[i] + 1, : lengths[i] + 1]) for i in unfit]
    for index, tree in zip(unfit, repaired, strict=True):
        trees[index] = tree
    return trees


def eisner(scores: np.ndarray, lengths: Sequence[int]) -> list[list[int]]:
    """The best projective trees of a padded batch. The root is attached last, so only once."""
    size = max(lengths)
    scores = finite(scores[:, : size + 1, : size + 1])
    # Charts are (head, other end, batch) over the words alone.
    arcs = scores[:, 1:, 1:].transpose(2, 1, 0)
    complete, incomplete = np.zeros((2, size, size, len(lengths)))
    row, column, item = complete.strides

    def cells(chart: np.ndarray, at: tuple[int, int], width: int, step: int) -> np.ndarray:
        """For each span of this width, `width` cells from `at`: (span, split, batch)."""
        shape = (size - width, width, len(lengths))
        return as_strided(chart[at[0] :, at[1] :], shape, (row + column, step, item))

    for width in range(1, size):
        left = np.arange(size - width)
        right = left + width
        inside = cells(complete, (0, 0), width, column) + cells(complete, (width, 1), width, column)
        inside = inside.max(1)
        incomplete[left, right] = inside + arcs[left, right]
        incomplete[right, left] = inside + arcs[right, left]
        complete[left, right] = (
            cells(incomplete, (0, 1), width, column) + cells(complete, (1, width), width, row)
        ).max(1)
        complete[right, left] = (
            cells(incomplete, (width, 0), width, column) + cells(complete, (0, 0), width, row)
        ).max(1)
    return [
        _backtrack(complete[:n, :n, index], incomplete[:n, :n, index], scores[index, 1 : n + 1, 0])
        for index, n in enumerate(lengths)
    ]


def _backtrack(complete: np.ndarray, incomplete: np.ndarray, root_scores: np.ndarray) -> list[int]:
    heads = [0] * len(root_scores)
    root = int((root_scores + complete[:, 0] + complete[:, -1]).argmax())
    spans = [(root, 0), (root, len(heads) - 1)]
    while spans:
        head, end = spans.pop()
        if head == end:
            continue
        between = slice(head + 1, end + 1) if head < end else slice(end, head)
        child = between.start + int((incomplete[head, between] + complete[between, end]).argmax())
        heads[child] = head + 1
        left, right = sorted((head, child))
        halves = complete[left, left:right] + complete[right, left + 1 : right + 1]
        split = left + int(halves.argmax())
        spans += [(child, end), (left, split), (right, split + 1)]
    return heads
