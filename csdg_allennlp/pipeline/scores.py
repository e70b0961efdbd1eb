"""Logits of named classes: their mean over several models, and what a teacher stores of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

# Less likely outcomes are not stored.
LEAST_STORED = 0.01
_TINY = 1e-12


def softmax(logits: np.ndarray) -> np.ndarray:
    """Probabilities along the last axis."""
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def mean_of(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """The mean of arrays of one shape. A single one is returned itself."""
    return arrays[0] if len(arrays) == 1 else np.mean(arrays, 0)


class Scores(NamedTuple):
    """Logits whose last axis stands for `names`."""

    names: Sequence[str]
    logits: np.ndarray

    @classmethod
    def mean(cls, opinions: Sequence["Scores"]) -> "Scores":
        """The scores of the mean probabilities. The models may know different names."""
        if len(opinions) == 1:
            return opinions[0]
        names = list(dict.fromkeys(name for own, _ in opinions for name in own))
        columns = {name: index for index, name in enumerate(names)}
        total = np.zeros((*opinions[0].logits.shape[:-1], len(names)))
        for own, logits in opinions:
            total[..., [columns[name] for name in own]] += softmax(logits)
        return cls(names, np.log(total / len(opinions) + _TINY))

    def at(self, index: Any) -> "Scores":
        """The scores of some rows."""
        return Scores(self.names, self.logits[index])

    def entries(self, places: Sequence[Sequence[int]]) -> list[list[Any]]:
        """Soft targets: for each row's place, its likely names with their probabilities."""
        own = softmax(self.logits.astype(np.float64))
        kept = own * (own >= np.minimum(LEAST_STORED, own.max(1, keepdims=True)))
        shares = (kept / kept.sum(1, keepdims=True)).round(3)
        rows, columns = shares.nonzero()
        cells = zip(rows.tolist(), columns.tolist(), shares[rows, columns].tolist(), strict=True)
        return [[*places[row], self.names[column], share] for row, column, share in cells]
