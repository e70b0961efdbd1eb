"""Completing a partly annotated graph: a word that has heads keeps exactly those."""

import itertools

import numpy as np

from csdg_allennlp.decoding.graphs import AnyDecoder
from csdg_allennlp.doc.faults import find_cycle
from csdg_allennlp.doc.sentence import Arc
from csdg_allennlp.pipeline.batch import Batch

_CERTAIN, _RULED_OUT = 20.0, -1e5
_NO_LABEL = "_"


def note_given_arcs(batch: Batch) -> None:
    """Remember the sentences' arcs before they are cleared, if they are to be kept."""
    if batch.settings.keeps_arcs:
        batch.kept_arcs = [{w.id: w.heads for w in one.words if w.heads} for one in batch.sentences]


def favour_kept_arcs(batch: Batch) -> None:
    """Change the logits so that the decoder takes the kept arcs, and closes no cycle with them."""
    for reading in batch.having("arcs") if any(batch.kept_arcs) else ():
        logits = reading.values["arcs"] = reading.values["arcs"].copy()
        for row, kept in enumerate(batch.kept_arcs):
            size = len(batch.sentences[row].words) + 1
            for word, arcs in kept.items():
                logits[row, word] = _RULED_OUT
                logits[row, word, [arc.head for arc in arcs]] = _CERTAIN
            if any(len(arcs) > 1 for arcs in kept.values()):
                _break_cycles(logits[row, :size, :size], kept, batch.spec.decoder)


def _break_cycles(logits: np.ndarray, kept: dict[int, list[Arc]], decoder: AnyDecoder) -> None:
    """The decoder would drop a word's second head to avoid a cycle. Its own weakest arc goes."""
    while True:
        heads: dict[int, list[int]] = {}
        for word, head in decoder.batch(logits[None], [len(logits) - 1])[0]:
            heads.setdefault(word, []).append(head)
        heads |= {word: [arc.head for arc in arcs] for word, arcs in kept.items()}
        on_cycle = [(word, head) for head, word in itertools.pairwise(find_cycle(heads))]
        own = [pair for pair in on_cycle if pair[0] not in kept and logits[pair] > _RULED_OUT]
        if not own:
            return
        logits[min(own, key=logits.__getitem__)] = _RULED_OUT


def restore_kept_arcs(batch: Batch) -> None:
    """Put the kept arcs back. One without a label takes the model's."""
    for sentence, kept in zip(batch.sentences, batch.kept_arcs, strict=False):
        for number, arcs in kept.items():
            word = sentence.words[number - 1]
            labelled = {arc.head: arc for arc in word.heads}
            word.heads = [labelled.get(a.head, a) if a.label == _NO_LABEL else a for a in arcs]
