"""Arc scores to graphs. Scores are logits of (dependent, head), with the root at 0."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from csdg_allennlp.decoding.trees import best_trees
from csdg_allennlp.errors import InputError
from csdg_allennlp.packages import ADVICE

# Twice the most in the task's data. It keeps an untrained model from labelling n x n arcs.
MAX_HEADS = 16
DECODERS = ("dag", "threshold")

Pair = tuple[int, int]  # dependent, head
# From one sentence's scores and the threshold, to its arcs.
DecodeFunction = Callable[[np.ndarray, float], Iterable[Pair]]
_registered: dict[str, DecodeFunction] = {}


def register_decoder(name: str) -> Callable[[DecodeFunction], DecodeFunction]:
    """A decorator that makes a function the `decoder` of this name."""

    def register(function: DecodeFunction) -> DecodeFunction:
        if name in DECODERS:
            raise ValueError(f"the decoder {name!r} exists already")
        _registered[name] = function
        return function

    return register


@dataclass(frozen=True)
class Decoder:
    """`dag` gives a single-rooted, connected, acyclic graph; `threshold` is the paper's rule."""

    kind: str = "dag"
    threshold: float = 0.5

    def __post_init__(self) -> None:
        if self.kind not in (*DECODERS, *_registered):
            raise InputError(f"the decoder is one of {DECODERS}, not {self.kind!r}; {ADVICE}")
        if not 0 < self.threshold < 1:
            raise InputError("the decoder's threshold lies between 0 and 1")

    def __call__(self, scores: np.ndarray) -> list[Pair]:
        """The chosen arcs. A word's first arc is its arc in the primary tree."""
        return self.batch(scores[None], [len(scores) - 1])[0]

    def batch(self, scores: np.ndarray, lengths: Sequence[int]) -> list[list[Pair]]:
        """The chosen arcs of each sentence of a padded batch."""
        if own := _registered.get(self.kind):
            squares = (scores[row, : size + 1, : size + 1] for row, size in enumerate(lengths))
            return [list(own(square, self.threshold)) for square in squares]
        confident = self._confident(scores, lengths)
        if self.kind == "threshold":
            return confident
        graphs = []
        for tree, arcs in zip(
            best_trees(scores, lengths, projective=False), confident, strict=True
        ):
            extra = [(word, head) for word, head in arcs if head and head != tree[word - 1]]
            graphs.append([*enumerate(tree, 1), *_without_cycles(tree, extra)])
        return graphs

    def _confident(self, scores: np.ndarray, lengths: Sequence[int]) -> list[list[Pair]]:
        """Each sentence's arcs above the threshold, best first."""
        places = np.arange(scores.shape[1])
        is_node = places <= np.array(lengths)[:, None]
        above = scores > math.log(self.threshold / (1 - self.threshold))
        above &= is_node[:, :, None] & is_node[:, None, :]
        above[:, 0] = above[:, places, places] = False
        if above.sum(2).max() > MAX_HEADS:
            rank = np.where(above, -scores, np.inf).argsort(2, kind="stable").argsort(2)
            above &= rank < MAX_HEADS
        chosen = np.argwhere(above)
        arcs: list[list[Pair]] = [[] for _ in lengths]
        for row, word, head in chosen[(-scores[above]).argsort(kind="stable")].tolist():
            arcs[row].append((word, head))
        return arcs


@dataclass(frozen=True)
class TreeDecoder:
    """Finds the best tree with one root. In a `projective` one, no arcs cross."""

    projective: bool

    def batch(self, scores: np.ndarray, lengths: Sequence[int]) -> list[list[Pair]]:
        """The arcs of each sentence of a padded batch."""
        return [list(enumerate(tree, 1)) for tree in best_trees(scores, lengths, self.projective)]


AnyDecoder = Decoder | TreeDecoder


def _without_cycles(tree: list[int], candidates: list[Pair]) -> list[Pair]:
    if not candidates:
        return []
    heads = [[], *([head] for head in tree)]
    kept = []
    for word, head in candidates:
        ancestors, frontier = {head}, [head]
        while frontier and word not in ancestors:
            found = [node for node in heads[frontier.pop()] if node not in ancestors]
            ancestors.update(found)
            frontier += found
        if word not in ancestors:
            heads[word].append(head)
            kept.append((word, head))
    return kept
