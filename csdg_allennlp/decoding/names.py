"""Scores of BIOES tags to spans that are valid by construction."""

from collections.abc import Iterable, Sequence

import numpy as np

from csdg_allennlp.doc.knowledge_tags import OUTSIDE, TypedSpan


def bioes_tags(spans: Iterable[TypedSpan], length: int) -> list[str]:
    """A tag for each of `length` positions, from spans that do not overlap."""
    tags = [OUTSIDE] * length
    for first, stop, kind in spans:
        prefixes = "S" if stop - first == 1 else "B" + "I" * (stop - first - 2) + "E"
        tags[first:stop] = [f"{prefix}-{kind}" for prefix in prefixes]
    return tags


class NameDecoder:
    """Finds the best sequence in which every name has a start, an end and one type."""

    def __init__(self, tags: Sequence[str]) -> None:
        self._tags = tags
        kinds = np.array([tag[2:] for tag in tags])
        self._starts = np.array([tag[0] in "OBS" for tag in tags])
        self._ends = np.array([tag[0] in "OES" for tag in tags])
        continues = ~self._ends[:, None] & ~self._starts & (kinds[:, None] == kinds)
        self._allowed = continues | (self._ends[:, None] & self._starts)  # (earlier, later)
        self._costs = np.where(self._allowed, 0, -np.inf)

    def __call__(self, scores: np.ndarray) -> list[TypedSpan]:
        """Scores are (positions, tags)."""
        path = scores.argmax(1)
        if not (
            self._starts[path[0]]
            and self._ends[path[-1]]
            and self._allowed[path[:-1], path[1:]].all()
        ):
            path = self._viterbi(np.nan_to_num(scores))
        spans, first = [], 0
        for position, index in enumerate(path.tolist()):
            tag = self._tags[index]
            if tag[0] in "BS":
                first = position
            if tag[0] in "ES":
                spans.append((first, position + 1, tag[2:]))
        return spans

    def _viterbi(self, scores: np.ndarray) -> np.ndarray:
        best = np.empty(scores.shape)
        best[0] = np.where(self._starts, scores[0], -np.inf)
        for position in range(1, len(scores)):
            best[position] = (best[position - 1, :, None] + self._costs).max(0) + scores[position]
        path = [np.where(self._ends, best[-1], -np.inf).argmax()]
        for earlier in best[-2::-1]:
            path.append((earlier + self._costs[:, path[-1]]).argmax())
        return np.array(path[::-1])
