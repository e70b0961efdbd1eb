"""The paper's second typing stage: votes of the nearest templates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from csdg_allennlp.doc.knowledge_tags import CATEGORIES, OTHERS
from csdg_allennlp.text.batching import chunks, length_batches, pad_with_mask
from csdg_allennlp.text.pieces import PieceTokenizer

OUTCOMES = (*CATEGORIES, OTHERS)
MAX_NAME_PIECES = 62
_BATCH_PIECES = 2048
_NAMES_AT_ONCE = 10_000

# Piece ids and their mask to [CLS] vectors, on torch or on ONNX Runtime.
Embed = Callable[[np.ndarray, np.ndarray], np.ndarray]


def outcome_of(kind: str) -> int:
    """A type's index in `OUTCOMES`. Any type outside the 18 categories is "others"."""
    return OUTCOMES.index(kind if kind in CATEGORIES else OTHERS)


@dataclass(frozen=True)
class Templates:
    """Names of known types as vectors, and how many of them vote."""

    vectors: np.ndarray  # (templates, width)
    outcomes: np.ndarray  # (templates,), indices into OUTCOMES
    k: int
    delta: int

    def neighbours(self, vectors: np.ndarray) -> np.ndarray:
        """The templates' outcomes by Euclidean distance, nearest first: (names, templates)."""
        distances = (self.vectors**2).sum(1) - 2 * vectors @ self.vectors.T  # less a constant
        return self.outcomes[distances.argsort(1, kind="stable")]

    def classify(self, vectors: np.ndarray) -> np.ndarray:
        """The outcome that each vector's nearest templates vote for."""
        return vote(self.neighbours(vectors), self.k, self.delta)


def vote(neighbours: np.ndarray, k: int, delta: int) -> np.ndarray:
    """The commonest of the k nearest, or "others" below delta votes. Ties go to the nearer."""
    nearest = neighbours[:, :k]
    rows = np.arange(len(nearest))
    if not nearest.size:
        return np.full(len(rows), outcome_of(OTHERS))
    votes = np.zeros((len(rows), len(OUTCOMES)), dtype=np.int64)
    for column in nearest.T:
        votes[rows, column] += 1
    winners = nearest[rows, np.take_along_axis(votes, nearest, 1).argmax(1)]
    return np.where(votes[rows, winners] >= delta, winners, outcome_of(OTHERS))


def confusion(gold: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """The counts of (gold, predicted) outcomes, as a matrix."""
    size = len(OUTCOMES)
    return np.bincount(gold * size + predicted, minlength=size * size).reshape(size, size)


def typing_metrics(matrix: np.ndarray) -> dict[str, float]:
    """Micro and macro scores over the outcomes that occur. A name has one type, so the micro
    scores are all its accuracy; macro accuracy is the mean accuracy within a gold class."""
    correct, gold, predicted = matrix.diagonal(), matrix.sum(1), matrix.sum(0)
    seen = gold + predicted > 0

    def mean(part: np.ndarray, whole: np.ndarray, where: np.ndarray) -> float:
        return float((part / np.maximum(whole, 1))[where].sum() / max(where.sum(), 1))

    accuracy = float(correct.sum() / max(gold.sum(), 1))
    return {f"micro_{name}": accuracy for name in ("accuracy", "precision", "recall", "f1")} | {
        "macro_accuracy": mean(correct, gold, gold > 0),
        "macro_precision": mean(correct, predicted, seen),
        "macro_recall": mean(correct, gold, seen),
        "macro_f1": mean(2 * correct, gold + predicted, seen),
    }


def tune(neighbours: np.ndarray, gold: np.ndarray, largest_k: int) -> tuple[int, int]:
    """The k and delta with the best macro F1."""

    def macro_f1(choice: tuple[int, int]) -> float:
        return typing_metrics(confusion(gold, vote(neighbours, *choice)))["macro_f1"]

    return max(((k, d) for k in range(1, largest_k + 1) for d in range(1, k + 1)), key=macro_f1)


def embed_names(names: Sequence[str], tokenizer: PieceTokenizer, embed: Embed) -> np.ndarray:
    """The vector of each name, in order."""
    rows = [tokenizer([name]).ids[:MAX_NAME_PIECES] for name in names]
    batches = length_batches([len(row) for row in rows], _BATCH_PIECES, padding=False)
    vectors = [embed(*pad_with_mask([rows[index] for index in batch])) for batch in batches]
    return np.concatenate(vectors)[np.concatenate(batches).argsort()]


@dataclass(frozen=True)
class Typer:
    """Gives names their types, by the templates nearest to their vectors."""

    tokenizer: PieceTokenizer
    embed: Embed
    templates: Templates

    def __call__(self, names: Sequence[str]) -> list[str]:
        return [
            OUTCOMES[outcome]
            for chunk in chunks(names, _NAMES_AT_ONCE)
            for outcome in self.templates.classify(embed_names(chunk, self.tokenizer, self.embed))
        ]
