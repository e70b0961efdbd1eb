"""Pieces to words, tags and graphs, with one encoder pass over any `Network`."""

import itertools
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.knowledge_tags import span_tags, tagged_spans
from csdg_allennlp.graphs.sentence import Sentence, Word
from csdg_allennlp.knowledge.annotator import Annotator
from csdg_allennlp.pipeline.arcs import attach_graphs
from csdg_allennlp.pipeline.spec import ModelSpec, Network
from csdg_allennlp.text.batching import length_batches, pad, pad_with_mask
from csdg_allennlp.text.pieces import Pieces, PieceTokenizer, plan_windows
from csdg_allennlp.text.segmentation import (
    Span,
    UserDictionary,
    isolate_emoji,
    unit_spans,
    word_ranges,
)


class Job(NamedTuple):
    sentence: Sentence
    pieces: Pieces
    # For raw text, the character spans that `pieces` was made from.
    units: list[Span] | None


@dataclass
class GraphEngine:
    spec: ModelSpec
    network: Network
    tokenizer: PieceTokenizer
    annotator: Annotator | None = None
    dictionary: UserDictionary = field(default_factory=UserDictionary)
    batch_pieces: int = 1024
    # Whether the encoder may see padding. Without it, int8 rounding cannot depend on the batch.
    padding: bool = True
    threads: int = 1

    def prepare(self, sentence: Sentence) -> Job:
        if not sentence.words:
            if not self.spec.segments:
                cause = 'this model does not segment raw text; give it CoNLL, or JSON "words"'
                raise InputError(cause, sentence.source)
            text, units = sentence.text, unit_spans(sentence.text)
            pieces = self.tokenizer([text[start:end] for start, end in units], sentence.source)
            job = Job(sentence, pieces, units)
            sentence = Sentence(text, [Word(1, text)], source=sentence.source)  # it has no tags
        else:
            forms = [word.form for word in sentence.words]
            job = Job(sentence, self.tokenizer(forms, sentence.source), None)
        for name, feature in self.spec.features.items():
            if name != "knowledge" or self.annotator is None:
                feature.check(sentence)
        return job

    def segment(self, jobs: Sequence[Job]) -> None:
        self._in_batches(self._find_words, jobs)

    def parse(self, jobs: Sequence[Job]) -> None:
        self._in_batches(self._parse_batch, jobs)

    def _in_batches(self, run: Callable[[Sequence[Job]], object], jobs: Sequence[Job]) -> None:
        lengths = [len(job.pieces.ids) for job in jobs]
        plan = length_batches(lengths, self.batch_pieces)
        batches = [[jobs[index] for index in batch] for batch in reversed(plan)]
        if self.threads == 1 or len(batches) == 1:
            for batch in batches:
                run(batch)
        else:
            # The network releases the GIL, so one batch's Python runs beside another's products.
            with ThreadPoolExecutor(self.threads) as pool:
                list(pool.map(run, batches))

    def _find_words(self, jobs: Sequence[Job]) -> tuple[np.ndarray, list[list[int]]]:
        """The piece states, and the piece bounds of each sentence's words."""
        states, start_logits = self._encode([job.pieces.ids for job in jobs])
        bounds = [
            self._segment(job, starts) if job.units else job.pieces.bounds
            for job, starts in zip(jobs, start_logits > 0, strict=True)
        ]
        return states, bounds

    def _parse_batch(self, jobs: Sequence[Job]) -> None:
        sentences = [job.sentence for job in jobs]
        states, bounds = self._find_words(jobs)
        offsets = np.stack([pad([row[:-1] for row in bounds]), pad([row[1:] for row in bounds])], 2)
        if self.annotator:
            self.annotator.fill(sentences)
        given = [
            pad([feature.ids(sentence) for sentence in sentences])
            if (feature := self.spec.features.get(name))
            else np.zeros(offsets.shape[:2], dtype=np.int64)
            for name in ("pos", "knowledge")
        ]
        logits, pos, knowledge, as_dependent, as_head = self.network(
            "score_arcs", states, offsets, *given
        )
        self._fill_tags(sentences, "pos", pos)
        self._fill_tags(sentences, "knowledge", knowledge)

        def score_labels(rows: np.ndarray, dependents: np.ndarray, heads: np.ndarray) -> np.ndarray:
            vectors = as_dependent[rows, dependents], as_head[rows, heads]
            return self.network("score_labels", *vectors)[0]

        attach_graphs(sentences, logits, score_labels, self.spec)

    def _encode(self, rows: Sequence[Sequence[int]]) -> Sequence[np.ndarray]:
        """Rows come shortest first."""
        if self.padding or len(rows[0]) == len(rows[-1]):
            return self._encode_padded(rows)
        outputs: list[np.ndarray] = []
        done = 0
        for length, same in itertools.groupby(rows, len):
            parts = self._encode_padded(list(same))
            outputs = outputs or [
                np.zeros((len(rows), len(rows[-1]), *part.shape[2:]), part.dtype) for part in parts
            ]
            for output, part in zip(outputs, parts, strict=True):
                output[done : done + len(part), :length] = part
            done += len(parts[0])
        return outputs

    def _encode_padded(self, rows: Sequence[Sequence[int]]) -> Sequence[np.ndarray]:
        ids, mask = pad_with_mask(rows)
        if ids.shape[1] <= self.spec.window:
            return self.network("encode", ids, mask)
        windows = plan_windows([len(row) for row in rows], self.spec.window)
        outputs = self.network("encode", ids.reshape(-1)[windows.source], windows.mask)
        return [output.reshape(-1, *output.shape[2:])[windows.target] for output in outputs]

    def _segment(self, job: Job, piece_starts: np.ndarray) -> list[int]:
        """Give the sentence its words, and return their piece bounds."""
        text, units, bounds = job.sentence.text, job.units or [], job.pieces.bounds
        starts = piece_starts[bounds[:-1]].tolist()
        isolate_emoji(text, units, starts)
        self.dictionary.force(text, units, starts)
        ranges = word_ranges(units, starts)
        for number, (first, stop) in enumerate(ranges, 1):
            start, end = units[first][0], units[stop - 1][1]
            job.sentence.words.append(Word(number, text[start:end], start, end))
        return [bounds[first] for first, _ in ranges] + bounds[-1:]

    def _fill_tags(self, sentences: Sequence[Sentence], name: str, ids: np.ndarray) -> None:
        feature = self.spec.features.get(name)
        if feature is None or not feature.predicted:
            return
        for sentence, row in zip(sentences, ids.tolist(), strict=True):
            words = sentence.words
            tags = [
                getattr(word, name) or feature.tags[index]
                for word, index in zip(words, row, strict=False)
            ]
            if name == "knowledge":
                tags = span_tags(tagged_spans(tags), len(tags))  # a stray I- becomes a B-
            for word, tag in zip(words, tags, strict=True):
                if getattr(word, name) is None:
                    setattr(word, name, tag)
