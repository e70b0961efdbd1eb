"""Filling the layers that sentences lack from one model or several, with their probabilities."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from csdg_allennlp.decoding.names import NameDecoder
from csdg_allennlp.doc.knowledge_tags import merged_spans
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.pipeline.arcs import choose_arcs, set_arcs
from csdg_allennlp.pipeline.graph_engine import GraphEngine
from csdg_allennlp.pipeline.parser import Engine
from csdg_allennlp.pipeline.spec import FIRST_TAG, Values
from csdg_allennlp.pipeline.steps import Job, Steps, mark_names
from csdg_allennlp.scoring.calibration import UNCALIBRATED, sigmoid

# Less likely outcomes are not stored.
_LEAST = 0.01


class _Pass(NamedTuple):
    """One teacher's work on a batch."""

    steps: Steps
    jobs: Sequence[Job]
    values: Values


class Teachers:
    """An engine that keeps what a sentence marks. It averages the teachers that know a task.

    A sentence's names are taken to be complete for `marked_types` alone. The `graph_engines` have a
    say in arcs and labels, and in nothing else.
    """

    def __init__(
        self,
        engines: Sequence[Engine],
        marked_types: frozenset[str],
        graph_engines: Sequence[Engine] = (),
    ) -> None:
        self._for_all_tasks, engines = len(engines), [*engines, *graph_engines]
        self._engines = [engine for engine in engines if isinstance(engine, GraphEngine)]
        if len(self._engines) < len(engines):
            raise InputError("a teacher is a csdg_parser over pretrained_transformer_last_subword")
        self._marked_types = marked_types
        self.check, self.steps = self._engines[0].check, self._engines[0].steps

    def prepare(self, sentence: Sentence) -> list[Job]:
        first, *others = self._engines
        return [first.prepare(sentence), *(e.steps.job(sentence, e.tokenizer) for e in others)]

    def segment(self, jobs: Sequence[list[Job]]) -> None:
        self._engines[0].segment([own[0] for own in jobs])

    def parse(self, jobs: Sequence[list[Job]]) -> None:
        self._engines[0].in_batches(self._teach, jobs, [len(own[0].pieces.ids) for own in jobs])

    def _teach(self, batch: Sequence[list[Job]]) -> None:
        passes = [
            _Pass(engine.steps, jobs, engine.steps.encode(jobs))
            for engine, jobs in zip(self._engines, zip(*batch, strict=True), strict=True)
        ]
        sentences = [own[0].sentence for own in batch]
        taggers = passes[: self._for_all_tasks]
        for row, sentence in enumerate(sentences):
            sentence.soft = dict(sentence.soft or {})
            if not sentence.words:
                _teach_words(taggers, row)
            _teach_names(taggers, row, self._marked_types)
        for steps, jobs, values in passes:
            values.update(steps.pool(jobs, values))
        _teach_tags(taggers, sentences, "pos")
        for steps, *_ in taggers:
            if steps.annotator:
                steps.annotator.fill(sentences)
        _teach_tags(taggers, sentences, "knowledge")
        if not all(sentence.has_arcs for sentence in sentences):
            for engine in self._engines[1:]:
                for sentence in sentences:
                    engine.check.count_tags(sentence)
            _teach_arcs([one for one in passes if one.steps.spec.labels], sentences)


@dataclass
class _Distribution:
    names: list[str]
    probabilities: np.ndarray  # (rows, names)

    @classmethod
    def mean(cls, opinions: Sequence[tuple[Sequence[str], np.ndarray]]) -> "_Distribution":
        """Of each teacher's names and logits."""
        names = list(dict.fromkeys(name for own, _ in opinions for name in own))
        columns = {name: index for index, name in enumerate(names)}
        total = np.zeros((len(opinions[0][1]), len(names)))
        for own, logits in opinions:
            powers = np.exp(logits - logits.max(1, keepdims=True))
            total[:, [columns[name] for name in own]] += powers / powers.sum(1, keepdims=True)
        return cls(names, total / len(opinions))

    def entries(self, places: Sequence[Sequence[int]]) -> list[list[Any]]:
        own = self.probabilities
        kept = own * (own >= np.minimum(_LEAST, own.max(1, keepdims=True)))
        shares = (kept / kept.sum(1, keepdims=True)).round(3)
        rows, columns = shares.nonzero()
        cells = zip(rows.tolist(), columns.tolist(), shares[rows, columns].tolist(), strict=True)
        return [[*places[row], self.names[column], share] for row, column, share in cells]


def _unit_starts(job: Job) -> list[int]:
    assert job.units
    return [start for start, _ in job.units.spans]


def _store(sentence: Sentence, kind: str, entries: list[list[Any]]) -> None:
    assert sentence.soft is not None
    sentence.soft[kind] = entries


def _teach_words(passes: Sequence[_Pass], row: int) -> None:
    steps, job = passes[0].steps, passes[0].jobs[row]
    starts = _unit_starts(job)
    logits = [jobs[row].of_units(v["words"][row]) for _, jobs, v in passes if "words" in v]
    mean = sigmoid(np.array(logits)).mean(0) if logits else np.ones(len(starts))
    steps.split_words(job, mean - 0.5, passes[0].values, row)
    # Where a rule overrode the teachers, it is sure.
    chosen = np.isin(starts, [word.start for word in job.sentence.words])
    shares = np.where(chosen == (mean > 0.5), mean, chosen).round(3).tolist()
    _store(job.sentence, "words", [list(entry) for entry in zip(starts, shares, strict=True)])


def _teach_names(passes: Sequence[_Pass], row: int, marked_types: frozenset[str]) -> None:
    passes = [one for one in passes if one.steps.spec.entity_tags]
    if not passes:
        return
    job, opinions = passes[0].jobs[row], []
    starts, sentence = _unit_starts(job), job.sentence
    for steps, jobs, values in passes:
        own = _unit_starts(jobs[row])  # another tokenizer may leave a given word whole
        units = [bisect_right(own, start) - 1 for start in starts]
        logits = jobs[row].name_scores(values, row)[units]
        opinions.append((steps.spec.entity_tags[FIRST_TAG:], logits))
    mean, gold = _Distribution.mean(opinions), sentence.names
    mark_names(job, NameDecoder(mean.names)(np.log(mean.probabilities + 1e-12)))
    if gold is None:
        _store(sentence, "entities", mean.entries([[start] for start in starts]))
        return
    others = (span for span in sentence.names or () if span[2] not in marked_types)
    sentence.names = merged_spans(gold, others)


def _teach_tags(passes: Sequence[_Pass], sentences: Sequence[Sentence], name: str) -> None:
    taggers = [(s.spec.features[name].tags, v[name]) for s, _, v in passes if name in v]
    for row, sentence in enumerate(sentences if taggers else ()):
        untagged = [word for word in sentence.words if getattr(word, name) is None]
        if not untagged:
            continue
        at = [word.id - 1 for word in untagged]
        mean = _Distribution.mean([(t[FIRST_TAG:], x[row, at, FIRST_TAG:]) for t, x in taggers])
        given = [[w.id, tag, 1] for w in sentence.words if (tag := getattr(w, name)) is not None]
        _store(sentence, name, given + mean.entries([[word.id] for word in untagged]))
        for word, best in zip(untagged, mean.probabilities.argmax(1).tolist(), strict=True):
            setattr(word, name, mean.names[best])


def _teach_arcs(passes: Sequence[_Pass], sentences: Sequence[Sentence]) -> None:
    if not passes:
        return
    # On copies, since a teacher fills in the tags that it alone reads.
    scores = [
        steps.score_arcs(sentences, values | steps.tag([one.copy() for one in sentences], values))
        for steps, _, values in passes
    ]
    logits, first = np.mean([values["arcs"] for values in scores], 0), passes[0].steps
    arcs = choose_arcs(sentences, logits, first.spec)
    labels = _Distribution.mean(
        [
            (one.steps.spec.labels, one.steps.score_labels(values, arcs))
            for one, values in zip(passes, scores, strict=True)
        ]
    )
    # Sentences with arcs of their own keep them, so copies take the teachers'.
    parsed = [sentence.copy() if sentence.has_arcs else sentence for sentence in sentences]
    spec = replace(first.spec, labels=labels.names, calibration=UNCALIBRATED)
    set_arcs(parsed, arcs, logits, np.log(labels.probabilities + 1e-12), spec)
    for row, sentence in enumerate(sentences):
        if parsed[row] is sentence:
            size, is_own = len(sentence.words) + 1, arcs[:, 0] == row
            _store(sentence, "arcs", _likely_arcs(logits[row, :size, :size]))
            own = _Distribution(labels.names, labels.probabilities[is_own])
            _store(sentence, "labels", own.entries(arcs[is_own, 1:].tolist()))


def _likely_arcs(logits: np.ndarray) -> list[list[Any]]:
    shares = sigmoid(logits)
    np.fill_diagonal(shares, 0)
    shares[0] = 0
    shares = (shares * (shares >= _LEAST * shares.max(1, keepdims=True))).round(4)
    return [[word, head, shares[word, head].item()] for word, head in np.argwhere(shares).tolist()]
