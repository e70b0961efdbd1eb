"""Turning a model's own probabilities, which are too sure, into how often it is right."""

from collections.abc import Iterable

import numpy as np

from csdg_allennlp.doc.characters import is_punctuation
from csdg_allennlp.doc.events import core_role, core_roles
from csdg_allennlp.doc.sentence import Sentence

# The slope and the intercept of a line on the log-odds. This one changes nothing.
UNCALIBRATED = (1.0, 0.0)
FEWEST_OUTCOMES = 100  # to fit a line to
_MARGIN = 1e-4  # confidences are rounded to it
_NEWTON_STEPS, _BINS = 50, 10


def _log_odds(shares: np.ndarray) -> np.ndarray:
    shares = np.clip(shares, _MARGIN, 1 - _MARGIN)
    return np.log(shares / (1 - shares))


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """The probabilities of logits. NaN gives 0."""
    return np.fmax((1 + np.tanh(logits.astype(np.float64) / 2)) / 2, 0)


def calibrated(shares: np.ndarray, line: tuple[float, float]) -> np.ndarray:
    """A model's own probabilities, moved along a line that `fit_line` gave."""
    return sigmoid(line[0] * _log_odds(shares) + line[1])


def arc_outcomes(pairs: Iterable[tuple[Sentence, Sentence]]) -> np.ndarray:
    """For each scored arc of (gold, predicted) pairs: its confidence, and if it is right."""
    rows = [
        (arc.confidence, any(arc[:2] == right[:2] for right in expected.heads))
        for gold, predicted in pairs
        for expected, word in zip(gold.words, predicted.words, strict=True)
        if expected.heads and not is_punctuation(word.form)
        for arc in word.heads
    ]
    return np.array(rows, dtype=np.float64).reshape(-1, 2)


def role_outcomes(pairs: Iterable[tuple[Sentence, Sentence]]) -> np.ndarray:
    """As `arc_outcomes`, of understood roles. One is right if the gold has it, stated or not."""
    rows = []
    for gold, predicted in pairs:
        expected = set(core_roles(gold))
        for word in predicted.words:
            rows += [
                (arc.confidence, core_role(word.id, arc) in expected) for arc in word.understood
            ]
    return np.array(rows, dtype=np.float64).reshape(-1, 2)


def fit_line(rows: np.ndarray) -> tuple[float, float]:
    """Platt's line for uncalibrated outcomes. A weak pull to zero keeps it finite."""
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
