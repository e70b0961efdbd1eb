"""Choosing and labelling arcs. Chosen arcs are (sentence, dependent, head) rows."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from csdg_allennlp.decoding.graphs import Decoder
from csdg_allennlp.doc.sentence import Arc, Sentence, Spelling
from csdg_allennlp.pipeline.batch import Batch
from csdg_allennlp.pipeline.components.events import with_role_votes
from csdg_allennlp.pipeline.scores import LEAST_STORED, Scores, mean_of
from csdg_allennlp.pipeline.spec import ModelSpec
from csdg_allennlp.rules.words import is_aside
from csdg_allennlp.scoring.calibration import UNCALIBRATED, calibrated, sigmoid

_PUNCTUATION = "mPunc"
_RULED_OUT = -1e4


def attach_arcs(batch: Batch) -> None:
    """Give the sentences their graphs or trees. Only the chosen arcs are labelled."""
    readings = [one for one in batch.readings if "arcs" in one.values]
    if not readings:
        return
    spec, logits = readings[0].model.spec, mean_of([one.values["arcs"] for one in readings])
    asides = _asides(batch.sentences) if _PUNCTUATION in spec.labels else []
    arcs = _choose_arcs(batch.sentences, _without(asides, logits), spec)
    labels = Scores.mean(
        [
            Scores(one.model.spec.labels, one.model.score_labels(one.values, arcs))
            for one in readings
        ]
    )
    labels = with_role_votes(batch, arcs, labels)
    if batch.settings.is_teaching:
        spec = replace(spec, calibration=UNCALIBRATED)
        is_new = np.array([not sentence.has_arcs for sentence in batch.sentences])[arcs[:, 0]]
        arcs, labels = arcs[is_new], labels.at(is_new)
        _store_targets(batch, arcs, logits, labels)
    _set_arcs(batch.sentences, arcs, logits, labels, asides, spec)


def _asides(sentences: Sequence[Sentence]) -> list[tuple[int, int]]:
    """The rows and ids of the words that are to be attached as punctuation."""
    return [(row, w.id) for row, one in enumerate(sentences) for w in one.words if is_aside(w.form)]


def _without(asides: list[tuple[int, int]], logits: np.ndarray) -> np.ndarray:
    """Logits by which an aside gets just one head, is not the root, and heads nothing."""
    if not asides:
        return logits
    rows, words = np.array(asides).T
    logits = logits.copy()
    logits[rows, words] += _RULED_OUT
    logits[rows, words, 0] += _RULED_OUT
    logits[rows, :, words] += _RULED_OUT
    return logits


def _choose_arcs(sentences: Sequence[Sentence], logits: np.ndarray, spec: ModelSpec) -> np.ndarray:
    graphs = spec.decoder.batch(logits, [len(sentence.words) for sentence in sentences])
    rows = np.repeat(np.arange(len(graphs)), list(map(len, graphs)))
    ids = itertools.chain.from_iterable(itertools.chain.from_iterable(graphs))
    return np.column_stack([rows, np.fromiter(ids, np.int64).reshape(-1, 2)])


def _best_labels(logits: np.ndarray, heads: np.ndarray, root: int) -> tuple[np.ndarray, np.ndarray]:
    """Each arc's label and its probability. The root label goes on root arcs, and on no others."""
    logits = logits.copy() if np.isfinite(logits).all() else np.nan_to_num(logits)
    logits[:, root] = -np.inf
    shares = 1 / np.exp(logits - logits.max(1, keepdims=True)).sum(1)
    return np.where(heads == 0, root, logits.argmax(1)), np.where(heads == 0, 1, shares)


def _set_arcs(
    sentences: Sequence[Sentence],
    arcs: np.ndarray,
    arc_logits: np.ndarray,
    labels: Scores,
    asides: list[tuple[int, int]],
    spec: ModelSpec,
) -> None:
    """Add the arcs to their words, each with its best label and its confidence."""
    names = labels.names
    best, shares = _best_labels(labels.logits, arcs[:, 2], names.index(spec.root_label))
    for aside in asides:
        best[(arcs[:, :2] == aside).all(1) & (arcs[:, 2] > 0)] = names.index(_PUNCTUATION)
    probabilities = sigmoid(arc_logits[tuple(arcs.T)])
    confidences = calibrated(probabilities * shares, spec.calibration)
    rows, dependents, heads = arcs.T.tolist()
    words = (sentences[row].words[own - 1] for row, own in zip(rows, dependents, strict=True))
    columns = heads, [names[index] for index in best.tolist()]
    if isinstance(spec.decoder, Decoder):
        figures = probabilities.round(4).tolist(), confidences.round(4).tolist()
        for word, arc in zip(
            words, map(Arc._make, zip(*columns, *figures, strict=True)), strict=True
        ):
            word.heads.append(arc)
    else:  # a tree's margins are no probabilities, and it has no DEPS
        for word, head, label in zip(words, *columns, strict=True):
            word.heads = [Arc(head, label)]
            word.spelling = Spelling("_", str(head), label, "_", tuple(word.heads))


def _store_targets(batch: Batch, arcs: np.ndarray, logits: np.ndarray, labels: Scores) -> None:
    for row in np.unique(arcs[:, 0]).tolist():
        size, is_own = len(batch.sentences[row].words) + 1, arcs[:, 0] == row
        batch.store(row, "arcs", _likely_arcs(logits[row, :size, :size]))
        batch.store(row, "labels", labels.at(is_own).entries(arcs[is_own, 1:].tolist()))


def _likely_arcs(logits: np.ndarray) -> list[list[Any]]:
    shares = sigmoid(logits)
    np.fill_diagonal(shares, 0)
    shares[0] = 0
    shares = (shares * (shares >= LEAST_STORED * shares.max(1, keepdims=True))).round(4)
    return [[word, head, shares[word, head].item()] for word, head in np.argwhere(shares).tolist()]
