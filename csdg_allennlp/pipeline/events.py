"""Scores to the event layer: predicates, their modality and negation, and understood roles."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from csdg_allennlp.doc.events import CORE_LABELS, MODALITIES, SIDES, core_role, core_roles
from csdg_allennlp.doc.sentence import Arc, Sentence
from csdg_allennlp.pipeline.spec import Values
from csdg_allennlp.scoring.calibration import calibrated, sigmoid

# These were chosen on the dev files of events.
_PREDICATE_LOGIT, _ROLE_LOGIT = 0.0, -0.5
_LARGEST_VOTE = 2.0  # so that a label which the graph head is sure of stands
# It keeps an untrained model from giving every word to every predicate.
_MOST_ROLES = 8
_LABEL_SIDES = np.array([SIDES[label] for label in CORE_LABELS])


def softmax(logits: np.ndarray) -> np.ndarray:
    """Probabilities along the last axis."""
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def find_predicates(values: Values) -> np.ndarray:
    """Whether each word is a predicate: (batch, 1 + words), with the root at 0."""
    logits, mask = values["events"], values["word_mask"]
    odds = np.logaddexp.reduce(logits[..., 1:], -1) - logits[..., 0]
    found = np.zeros((len(mask), 1 + mask.shape[1]), bool)
    found[:, 1:] = (odds > _PREDICATE_LOGIT) & mask
    return found


@lru_cache(maxsize=16)
def _stating_labels(labels: tuple[str, ...]) -> np.ndarray:
    """(direction and side, labels): 1 where a label states a role, forwards and then reversed."""
    table = np.zeros((2, 2, len(labels)), np.float32)
    for index, label in enumerate(labels):
        if role := core_role(1, Arc(2, label)):
            table[int(role.predicate == 1), SIDES[role.label], index] = 1
    return table.reshape(4, -1)


def role_votes(
    values: Values, is_predicate: np.ndarray, arcs: np.ndarray, labels: Sequence[str]
) -> np.ndarray:
    """What the role head adds to the label logits of (sentence, dependent, head) rows.

    So the graph gives a predicate the subjects and objects that this head does, where it has an
    arc for them.
    """
    rows, dependents, heads = arcs.T
    votes = [
        (values["roles"][rows, :, words, predicates] - _ROLE_LOGIT)
        * is_predicate[rows, predicates, None]
        for words, predicates in ((dependents, heads), (heads, dependents))
    ]
    return np.hstack(votes).clip(-_LARGEST_VOTE, _LARGEST_VOTE) @ _stating_labels(tuple(labels))


def set_events(sentences: Sequence[Sentence], values: Values, is_predicate: np.ndarray) -> None:
    """Mark the predicates, each with its modality and negation."""
    rows, indices = is_predicate[:, 1:].nonzero()
    modalities = values["events"][rows, indices, 1:].argmax(-1)
    negated = values["negated"][rows, indices] > 0
    for sentence in sentences:
        sentence.marks_events = True
    for row, index, modality, is_negated in zip(
        rows.tolist(), indices.tolist(), modalities.tolist(), negated.tolist(), strict=True
    ):
        word = sentences[row].words[index]
        word.event, word.negated = MODALITIES[modality], is_negated


def scored_roles(
    values: Values, is_predicate: np.ndarray, least_logit: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The roles above a logit, best first, as (sentence, word, predicate) rows.

    Also the probability of each, and those of its labels: (roles, core labels).
    """
    rows, predicates = is_predicate.nonzero()
    logits = values["roles"][rows, :, 1:, predicates]  # (predicates, side, words)
    logits = np.where(values["word_mask"][rows, None], logits, -np.inf)
    logits[np.arange(len(rows)), :, predicates - 1] = -np.inf
    owners, sides, indices = (logits > least_logit).nonzero()
    chosen = logits[owners, sides, indices]
    order = (-chosen).argsort(kind="stable")
    owners, sides, words = owners[order], sides[order], indices[order] + 1
    rows, predicates = rows[owners], predicates[owners]
    labels = values["word_role_labels"][rows, words]
    labels = labels + values["predicate_role_labels"][rows, predicates]
    shares = softmax(np.where(sides[:, None] == _LABEL_SIDES, labels, -np.inf))
    return np.column_stack([rows, words, predicates]), sigmoid(chosen[order]), shares


def set_understood(
    sentences: Sequence[Sentence],
    values: Values,
    is_predicate: np.ndarray,
    calibration: tuple[float, float],
) -> None:
    """Give the words an arc for each subject and object that their graph does not state."""
    roles, probabilities, shares = scored_roles(values, is_predicate, _ROLE_LOGIT)
    confidences = calibrated(probabilities * shares.max(1), calibration)
    figures = np.column_stack([probabilities, confidences]).round(4).tolist()
    taken: dict[tuple[int, int], set[int]] = {}  # by sentence and predicate
    for row, sentence in enumerate(sentences):
        for role in core_roles(sentence):
            taken.setdefault((row, role.predicate), set()).add(role.word)
    for (row, word, predicate), label, own in zip(
        roles.tolist(), shares.argmax(1).tolist(), figures, strict=True
    ):
        others = taken.setdefault((row, predicate), set())
        if word not in others and len(others) < _MOST_ROLES:
            others.add(word)
            sentences[row].words[word - 1].understood += (Arc(predicate, CORE_LABELS[label], *own),)
