"""Turning a model's own probabilities, which are too sure, into how often it is right."""

from collections.abc import Iterable

import numpy as np

from csdg_allennlp.doc.characters import is_punctuation
from csdg_allennlp.doc.sentence import Sentence

# The slope and the intercept of a line on the log-odds. This one changes nothing.
UNCALIBRATED = (1.0, 0.0)
_MARGIN = 1e-4  # confidences are rounded to it
_NEWTON_STEPS, _BINS = 50, 10


def _log_odds(shares: np.ndarray) -> np.ndarray:
    shares = np.clip(shares, _MARGIN, 1 - _MARGIN)
    return np.log(shares / (1 - shares))


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.nan_to_num((1 + np.tanh(logits.astype(np.float64) / 2)) / 2)


def calibrated(shares: np.ndarray, line: tuple[float, float]) -> np.ndarray:
    return sigmoid(line[0] * _log_odds(shares) + line[1])


def outcomes(pairs: Iterable[tuple[Sentence, Sentence]]) -> np.ndarray:
    """(confidence, whether head and label are right) of each scored arc, over the same words."""
    rows = [
        (arc.confidence, any(arc[:2] == right[:2] for right in expected.heads))
        for gold, predicted in pairs
        for expected, word in zip(gold.words, predicted.words, strict=True)
        if expected.heads and not is_punctuation(word.form)
        for arc in word.heads
    ]
    return np.array(rows, dtype=np.float64).reshape(-1, 2)


def fit(rows: np.ndarray) -> tuple[float, float]:
    """Platt's scaling of uncalibrated `outcomes`. A weak pull to zero keeps it finite."""
    inputs, line = np.column_stack([_log_odds(rows[:, 0]), np.ones(len(rows))]), np.zeros(2)
    for _ in range(_NEWTON_STEPS):
        shares = sigmoid(inputs @ line)
        curvature = (inputs.T * shares * (1 - shares)) @ inputs + np.eye(2)
        line -= np.linalg.solve(curvature, inputs.T @ (shares - rows[:, 1]) + line)
    return round(line[0], 4), round(line[1], 4)


def calibration_error(rows: np.ndarray) -> float:
    """The expected gap between confidence and accuracy, over ten equal bins."""
    bins = np.minimum((rows[:, 0] * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, rows[:, 0] - rows[:, 1])).sum() / len(rows))
