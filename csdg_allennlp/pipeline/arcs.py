"""Scores to labelled arcs on sentences, for prediction and for validation alike."""

from collections.abc import Callable, Sequence

import numpy as np

from csdg_allennlp.graphs.sentence import Arc, Sentence
from csdg_allennlp.pipeline.spec import ModelSpec

# Sentence, dependent and head indices of arcs to logits (arcs, labels).
LabelScorer = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
_ARCS_AT_ONCE = 1024


def best_labels(logits: np.ndarray, heads: np.ndarray, root: int) -> np.ndarray:
    """The root label goes on root arcs, and on no others."""
    logits = np.nan_to_num(logits)
    logits[:, root] = -np.inf
    return np.where(heads == 0, root, logits.argmax(1))


def attach_graphs(
    sentences: Sequence[Sentence], logits: np.ndarray, score_labels: LabelScorer, spec: ModelSpec
) -> None:
    """Replace the sentences' arcs. Only the chosen arcs are labelled."""
    chosen = []
    for row, sentence in enumerate(sentences):
        size = len(sentence.words) + 1
        chosen += [(row, *pair) for pair in spec.decoder(logits[row, :size, :size])]
        for word in sentence.words:
            word.heads, word.arc_columns = [], None
    root = spec.labels.index(spec.root_label)
    for start in range(0, len(chosen), _ARCS_AT_ONCE):
        arcs = chosen[start : start + _ARCS_AT_ONCE]
        rows, dependents, heads = np.array(arcs).T
        labels = best_labels(score_labels(rows, dependents, heads), heads, root)
        sigmoid = (1 + np.tanh(logits[rows, dependents, heads].astype(np.float64) / 2)) / 2
        for (row, dependent, head), label, probability in zip(
            arcs, labels.tolist(), np.nan_to_num(sigmoid).round(4).tolist(), strict=True
        ):
            sentences[row].words[dependent - 1].heads.append(
                Arc(head, spec.labels[label], probability)
            )
