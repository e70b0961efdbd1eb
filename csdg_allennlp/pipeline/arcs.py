"""Scores to labelled arcs on sentences. Chosen arcs are (sentence, dependent, head) rows."""

from collections.abc import Sequence

import numpy as np

from csdg_allennlp.decoding.graphs import Decoder
from csdg_allennlp.doc.sentence import Arc, Sentence, Spelling
from csdg_allennlp.pipeline.spec import ModelSpec
from csdg_allennlp.rules.words import is_aside
from csdg_allennlp.scoring.calibration import calibrated, sigmoid

_PUNCTUATION = "mPunc"
_RULED_OUT = -1e4


def _asides(sentences: Sequence[Sentence], spec: ModelSpec) -> list[tuple[int, int]]:
    """The words that are to be attached as punctuation, if the labels are the task's."""
    if _PUNCTUATION not in spec.labels:
        return []
    return [(row, w.id) for row, one in enumerate(sentences) for w in one.words if is_aside(w.form)]


def choose_arcs(sentences: Sequence[Sentence], logits: np.ndarray, spec: ModelSpec) -> np.ndarray:
    if asides := _asides(sentences, spec):
        rows, words = np.array(asides).T
        logits = logits.copy()
        logits[rows, words] += _RULED_OUT  # so that it gets one head alone
        logits[rows, words, 0] += _RULED_OUT
        logits[rows, :, words] += _RULED_OUT
    graphs = spec.decoder.batch(logits, [len(sentence.words) for sentence in sentences])
    chosen = [(row, *pair) for row, graph in enumerate(graphs) for pair in graph]
    return np.array(chosen, dtype=np.int64).reshape(-1, 3)


def _best_labels(logits: np.ndarray, heads: np.ndarray, root: int) -> tuple[np.ndarray, np.ndarray]:
    """With their probabilities. The root label goes on root arcs, and on no others."""
    logits = np.nan_to_num(logits)
    logits[:, root] = -np.inf
    shares = 1 / np.exp(logits - logits.max(1, keepdims=True)).sum(1)
    return np.where(heads == 0, root, logits.argmax(1)), np.where(heads == 0, 1, shares)


def set_arcs(
    sentences: Sequence[Sentence],
    arcs: np.ndarray,
    arc_logits: np.ndarray,
    label_logits: np.ndarray,
    spec: ModelSpec,
) -> None:
    """Replace the sentences' graphs, and with them the columns that they were read from."""
    labels, shares = _best_labels(label_logits, arcs[:, 2], spec.labels.index(spec.root_label))
    for aside in _asides(sentences, spec):
        labels[(arcs[:, :2] == aside).all(1) & (arcs[:, 2] > 0)] = spec.labels.index(_PUNCTUATION)
    probabilities = sigmoid(arc_logits[tuple(arcs.T)])
    confidences = calibrated(probabilities * shares, spec.calibration)
    figures = np.column_stack([probabilities, confidences]).round(4).tolist()
    is_graph = isinstance(spec.decoder, Decoder)
    for sentence in sentences:
        sentence.clear_events()
        for word in sentence.words:
            word.heads, word.spelling = [], None
    for (row, dependent, head), index, own in zip(
        arcs.tolist(), labels.tolist(), figures, strict=True
    ):
        word, label = sentences[row].words[dependent - 1], spec.labels[index]
        if is_graph:
            word.heads.append(Arc(head, label, *own))
        else:  # a tree's margins are no probabilities, and it has no DEPS
            word.heads = [Arc(head, label)]
            word.spelling = Spelling("_", str(head), label, "_", tuple(word.heads))
