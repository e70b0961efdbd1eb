"""Segment, tag, annotate and attach: one batch's way from scores to sentences.

Prediction, validation and teachers all take these steps, over any `Network`.
"""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from csdg_allennlp.doc.knowledge_tags import span_tags, tagged_spans
from csdg_allennlp.doc.sentence import Sentence, Word
from csdg_allennlp.knowledge.annotator import Annotator
from csdg_allennlp.knowledge.dictionary import Matcher, UserDictionary
from csdg_allennlp.knowledge.user_names import UserNames
from csdg_allennlp.pipeline import events
from csdg_allennlp.pipeline.arcs import choose_arcs, set_arcs
from csdg_allennlp.pipeline.listed_names import add_names, add_other_types, tag_as_nouns
from csdg_allennlp.pipeline.spec import FIRST_TAG, MISSING, UNKNOWN, ModelSpec, Network, Values
from csdg_allennlp.rules.names import parting_dots, whole_names
from csdg_allennlp.rules.words import apply_rules
from csdg_allennlp.text.batching import pad, pad_with_mask
from csdg_allennlp.text.pieces import Pieces, PieceTokenizer, through_windows
from csdg_allennlp.text.segmentation import word_ranges
from csdg_allennlp.text.units import Units, units_of

# These bound the memory of a very long sentence.
_WORDS_AT_ONCE, _ARCS_AT_ONCE = 200, 1024


class Job(NamedTuple):
    sentence: Sentence
    pieces: Pieces
    # Where words or names are to be found. `pieces` is then theirs.
    units: Units | None

    def of_units(self, scores: np.ndarray) -> np.ndarray:
        """From a head's scores of the pieces, those of each unit's first."""
        return scores[self.pieces.bounds[:-1]]

    def name_scores(self, values: Values, row: int) -> np.ndarray:
        """(units, tags), from the values of the batch that has this job in `row`."""
        return self.of_units(values["entities"][row])[:, FIRST_TAG:]

    def word_bounds(self) -> list[int]:
        if self.units is None:
            return self.pieces.bounds
        starts = (start for start, _ in self.units.spans)
        at = dict(zip(starts, self.pieces.bounds, strict=False))
        return [*(at[word.start] for word in self.sentence.words), len(self.pieces.ids)]


def _joined(parts: Sequence[Mapping[str, np.ndarray]], axis: int) -> Values:
    if len(parts) == 1:
        return dict(parts[0])
    return {name: np.concatenate([part[name] for part in parts], axis) for name in parts[0]}


@dataclass
class Steps:
    spec: ModelSpec
    network: Network
    annotator: Annotator | None = None
    dictionary: UserDictionary = field(default_factory=UserDictionary)
    # Whether the encoder may see padding. Without it, int8 rounding cannot depend on the batch.
    padding: bool = True
    names: UserNames | None = None

    def job(self, sentence: Sentence, tokenizer: PieceTokenizer) -> Job:
        if sentence.words and not self.spec.entity_tags:
            forms = [word.form for word in sentence.words]
            return Job(sentence, tokenizer(forms, sentence.source), None)
        units = units_of(sentence, tokenizer)
        return Job(sentence, units.pieces, units)

    def analyse(self, jobs: Sequence[Job]) -> None:
        """Fill in all that the model predicts."""
        values = self.segment(jobs)
        for row, job in enumerate(jobs):
            job.sentence.names = None
            if self.spec.entity_tags:
                mark_names(job, self.spec.name_decoder(job.name_scores(values, row)))
        self.analyse_words([job.sentence for job in jobs], self.pool(jobs, values))
        for job in jobs if self.spec.entity_tags else ():
            add_other_types(job.sentence, self.spec.entity_tags)

    def analyse_words(self, sentences: Sequence[Sentence], values: Values) -> None:
        """The same, from `word_states` and the taggers' logits."""
        values = values | self.tag(sentences, values)
        if self.spec.labels:
            self.attach(sentences, self.score_arcs(sentences, values))

    def encode(self, jobs: Sequence[Job]) -> Values:
        rows = [job.pieces.ids for job in jobs]
        if self.padding or len(set(map(len, rows))) == 1:
            return dict(self._encode_padded(rows))
        values: Values = {}
        done, longest = 0, max(map(len, rows))
        for length, group in itertools.groupby(rows, len):
            same = list(group)
            for name, part in self._encode_padded(same).items():
                if name not in values:
                    values[name] = np.zeros((len(rows), longest, *part.shape[2:]), part.dtype)
                values[name][done : done + len(same), :length] = part
            done += len(same)
        return values

    def _encode_padded(self, rows: Sequence[Sequence[int]]) -> Mapping[str, np.ndarray]:
        def encode(ids: np.ndarray, mask: np.ndarray) -> Mapping[str, np.ndarray]:
            # Attention over all the windows of a long sentence at once would take gigabytes.
            step = 1 if ids.shape[1] == self.spec.window else len(ids)
            parts = [
                {"piece_ids": ids[row : row + step], "piece_mask": mask[row : row + step]}
                for row in range(0, len(ids), step)
            ]
            return _joined([self.network("encode", part) for part in parts], axis=0)

        return through_windows(encode, *pad_with_mask(rows), self.spec.window)

    def segment(self, jobs: Sequence[Job]) -> Values:
        """Encode, and give raw text its words. Without a head for them, each unit is one."""
        values = self.encode(jobs)
        logits = values.get("words", np.ones(values["states"].shape[:2]))
        for row, job in enumerate(jobs):
            if not job.sentence.words:
                self.split_words(job, job.of_units(logits[row]), values, row)
        return values

    def split_words(self, job: Job, logits: np.ndarray, values: Values, row: int) -> None:
        """From the logit of each unit's starting a word, which it overwrites."""
        assert job.units
        text, units, words = job.sentence.text, job.units.spans, job.sentence.words
        apply_rules(text, units, logits)
        if tags := self.spec.entity_tags:
            for dot in parting_dots(text, units, job.name_scores(values, row), tags[FIRST_TAG:]):
                logits[dot : dot + 2] = np.inf
        listed = []
        if self.dictionary.words or self.names:
            names = self.names.lookup if self.names else None
            listed = Matcher(text, units, logits.tolist(), self.dictionary, names).matches()
        for number, (first, stop) in enumerate(word_ranges((logits > 0).tolist(), listed), 1):
            start, end = units[first][0], units[stop - 1][1]
            words.append(Word(number, text[start:end], start, end))
        if listed and (known := self.spec.features.get("pos")):
            for word in words:
                if (tag := self.dictionary.words.get(word.form)) in known.tags[FIRST_TAG:]:
                    word.pos = tag

    def pool(self, jobs: Sequence[Job], values: Values) -> Values:
        bounds = [job.word_bounds() for job in jobs]
        offsets = np.stack([pad([row[:-1] for row in bounds]), pad([row[1:] for row in bounds])], 2)
        parts = [
            self.network("tag", values | {"offsets": offsets[:, start : start + _WORDS_AT_ONCE]})
            for start in range(0, offsets.shape[1], _WORDS_AT_ONCE)
        ]
        return values | {"offsets": offsets} | _joined(parts, axis=1)

    def tag(self, sentences: Sequence[Sentence], values: Values) -> Values:
        """Fill in the missing tags, and return the ids that the parser is to read."""
        features, ids = self.spec.features, {}
        given = [[word.pos for word in one.words] for one in sentences] if self.names else []
        for name in features.keys() - {"knowledge"}:
            ids[f"{name}_ids"] = self._choose_tags(sentences, name, values)
        listed = [list(self.names.spans(one)) for one in sentences] if self.names else []
        if listed and "pos" in features:
            known = features["pos"].tags
            if sum(map(tag_as_nouns, sentences, listed, given, itertools.repeat(known))):
                ids["pos_ids"] = self._choose_tags(sentences, "pos", values)
        if self.annotator:  # it reads POS tags
            self.annotator.fill(sentences)
        if "knowledge" in features:
            ids["knowledge_ids"] = self._choose_tags(sentences, "knowledge", values)
        for sentence, spans in zip(sentences, listed, strict=False):
            add_names(sentence, spans)
        return ids

    def _choose_tags(self, sentences: Sequence[Sentence], name: str, values: Values) -> np.ndarray:
        """An unknown tag stays on its word, but the parser reads the model's own."""
        feature = self.spec.features[name]
        given = pad([feature.ids(sentence) for sentence in sentences])
        if not feature.predicted:
            return given
        own = values[name][..., FIRST_TAG:].argmax(-1) + FIRST_TAG
        ids = np.where((given == MISSING) | (given == UNKNOWN), own, given)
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
        return ids

    def score_arcs(self, sentences: Sequence[Sentence], values: Values) -> Values:
        lengths = np.array([len(sentence.words) for sentence in sentences])
        mask = np.arange(lengths.max()) < lengths[:, None]
        return {**self.network("score_arcs", values | {"word_mask": mask}), "word_mask": mask}

    def score_labels(self, values: Values, arcs: np.ndarray) -> np.ndarray:
        """The logits of (sentence, dependent, head) rows."""
        logits = np.empty((len(arcs), len(self.spec.labels)), np.float32)
        for start in range(0, len(arcs), _ARCS_AT_ONCE):
            part = slice(start, start + _ARCS_AT_ONCE)
            rows, dependents, heads = arcs[part].T
            vectors = {
                "dependents": values["as_dependent"][rows, dependents],
                "heads": values["as_head"][rows, heads],
            }
            logits[part] = self.network("score_labels", vectors)["labels"]
        return logits

    def attach(self, sentences: Sequence[Sentence], values: Values) -> None:
        """Only the chosen arcs are labelled."""
        arcs = choose_arcs(sentences, values["arcs"], self.spec)
        labels = self.score_labels(values, arcs)
        if self.spec.finds_events:
            is_predicate = events.find_predicates(values)
            if "roles" in values:
                labels += events.role_votes(values, is_predicate, arcs, self.spec.labels)
        set_arcs(sentences, arcs, values["arcs"], labels, self.spec)
        if self.spec.finds_events:
            events.set_events(sentences, values, is_predicate)
            if "roles" in values:
                events.set_understood(sentences, values, is_predicate, self.spec.role_calibration)


def mark_names(job: Job, spans: Sequence[tuple[int, int, str]]) -> None:
    """From spans of units."""
    assert job.units
    units = job.units.spans
    names = [(units[first][0], units[stop - 1][1], kind) for first, stop, kind in spans]
    job.sentence.names = whole_names(job.sentence, names)
