"""The event layer: predicates, their modality and negation, and understood subjects and objects."""

import math
from collections import Counter, defaultdict
from functools import lru_cache

import numpy as np

from csdg_allennlp.doc.events import (
    CORE_LABELS,
    EVENT_CLASSES,
    MODALITIES,
    SIDES,
    core_role,
    is_core_role,
)
from csdg_allennlp.doc.sentence import Arc
from csdg_allennlp.pipeline.batch import Batch
from csdg_allennlp.pipeline.scores import LEAST_STORED, Scores, softmax
from csdg_allennlp.scoring.calibration import UNCALIBRATED, calibrated, sigmoid

# These were chosen on the dev files of events.
_PREDICATE_LOGIT, _ROLE_LOGIT = 0.0, -0.25
_LARGEST_VOTE = 2.0  # so that a label which the graph head is sure of stands
_MOST_ROLES = 8  # of one predicate, or an untrained model would give it every word
_STORED_ROLE_LOGIT = math.log(2 * LEAST_STORED)
_LABEL_SIDES = np.array([SIDES[label] for label in CORE_LABELS])


def find_predicates(batch: Batch) -> None:
    """Mark the predicates, each with its modality and its negation."""
    if not batch.having("events"):
        return
    classes, negation = batch.mean("events"), batch.mean("negated")
    odds = np.logaddexp.reduce(classes[..., 1:], -1) - classes[..., 0]
    is_new = np.array([not sentence.marks_events for sentence in batch.sentences])
    is_word = batch.having("events")[0].values["word_mask"]
    rows, indices = ((odds > _PREDICATE_LOGIT) & is_word & is_new[:, None]).nonzero()
    modalities, negated = classes[rows, indices, 1:].argmax(-1), negation[rows, indices] > 0
    for row, index, modality, is_negated in zip(
        rows.tolist(), indices.tolist(), modalities.tolist(), negated.tolist(), strict=True
    ):
        word = batch.sentences[row].words[index]
        word.event, word.negated = MODALITIES[modality], is_negated
    batch.predicates = np.column_stack([rows, indices + 1])
    for row in is_new.nonzero()[0].tolist():
        batch.sentences[row].marks_events = True
        if batch.settings.is_teaching:
            _store_events(batch, row, classes[row], negation[row])


def _store_events(batch: Batch, row: int, classes: np.ndarray, negation: np.ndarray) -> None:
    words, shares = batch.sentences[row].words, sigmoid(negation).round(3).tolist()
    scores = Scores(EVENT_CLASSES, classes[: len(words)])
    batch.store(row, "events", scores.entries([[word.id] for word in words]))
    batch.store(row, "negated", [[word.id, shares[word.id - 1]] for word in words if word.event])


def with_role_votes(batch: Batch, arcs: np.ndarray, labels: Scores) -> Scores:
    """The label scores of (sentence, dependent, head) rows, with the role head's say in them.

    So where the graph has an arc for a subject or an object, it tends to label it as one.
    """
    if not batch.having("roles"):
        return labels
    logits, (rows, dependents, heads) = batch.mean("roles"), arcs.T
    is_predicate = np.zeros((len(logits), logits.shape[-1]), bool)
    is_predicate[tuple(batch.predicates.T)] = True
    votes = [
        (logits[rows, :, words, predicates] - _ROLE_LOGIT) * is_predicate[rows, predicates, None]
        for words, predicates in ((dependents, heads), (heads, dependents))
    ]
    bounded = np.hstack(votes).clip(-_LARGEST_VOTE, _LARGEST_VOTE)
    return Scores(labels.names, labels.logits + bounded @ _stating_labels(tuple(labels.names)))


@lru_cache(maxsize=16)
def _stating_labels(labels: tuple[str, ...]) -> np.ndarray:
    """(direction and side, labels): 1 where a label states a role, forwards and then reversed."""
    table = np.zeros((2, 2, len(labels)), np.float32)
    for index, label in enumerate(labels):
        if role := core_role(1, Arc(2, label)):
            table[int(role.predicate == 1), SIDES[role.label], index] = 1
    return table.reshape(4, -1)


def find_understood_roles(batch: Batch) -> None:
    """Give the predicates each subject and object that their graph does not state."""
    if not batch.having("roles"):
        return
    is_teaching = batch.settings.is_teaching
    roles, probabilities, shares = _scored_roles(batch, _ROLE_LOGIT)
    line = UNCALIBRATED if is_teaching else batch.spec.role_calibration
    confidences = calibrated(probabilities * shares.max(1), line)
    figures = np.column_stack([probabilities, confidences]).round(4).tolist()
    counts: Counter[tuple[int, int]] = Counter()
    for (row, number, predicate), label, own in zip(
        roles.tolist(), shares.argmax(1).tolist(), figures, strict=True
    ):
        words = batch.sentences[row].words
        word = words[number - 1]
        if counts[row, predicate] < _MOST_ROLES and not is_core_role(word, words[predicate - 1]):
            word.understood += (Arc(predicate, CORE_LABELS[label], *own),)
            counts[row, predicate] += 1
    if is_teaching:
        _store_roles(batch)


def _scored_roles(batch: Batch, least_logit: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The roles above a logit, best first, as (sentence, word, predicate) rows.

    Also the probability of each, and those of its labels: (roles, core labels).
    """
    rows, predicates = batch.predicates.T
    logits = batch.mean("roles")[rows, :, 1:, predicates]  # (predicates, side, words)
    is_likely = (logits > least_logit) & batch.having("roles")[0].values["word_mask"][rows, None]
    is_likely[np.arange(len(rows)), :, predicates - 1] = False
    owners, sides, indices = is_likely.nonzero()
    chosen = logits[owners, sides, indices]
    order = (-chosen).argsort(kind="stable")
    owners, sides, words = owners[order], sides[order], indices[order] + 1
    rows, predicates = rows[owners], predicates[owners]
    labels = batch.mean("word_role_labels")[rows, words]
    labels = labels + batch.mean("predicate_role_labels")[rows, predicates]
    shares = softmax(np.where(sides[:, None] == _LABEL_SIDES, labels, -np.inf))
    return np.column_stack([rows, words, predicates]), sigmoid(chosen[order]), shares


def _store_roles(batch: Batch) -> None:
    roles, probabilities, shares = _scored_roles(batch, _STORED_ROLE_LOGIT)
    joint, entries = (probabilities[:, None] * shares).round(3), defaultdict(list)
    for index, label in np.argwhere(joint >= LEAST_STORED).tolist():
        row, word, predicate = roles[index].tolist()
        entries[row].append([word, predicate, CORE_LABELS[label], joint[index, label].item()])
    for row, own in entries.items():
        batch.store(row, "roles", own)
