"""Running one model's stages on a batch: from word pieces to the logits of labels."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.knowledge.annotator import Annotator
from csdg_allennlp.pipeline.checks import InputCheck
from csdg_allennlp.pipeline.spec import (
    FIRST_TAG,
    MISSING,
    UNKNOWN,
    ModelSpec,
    Network,
    TagSet,
    Values,
)
from csdg_allennlp.text.batching import pad, pad_with_mask
from csdg_allennlp.text.pieces import Pieces, PieceTokenizer, through_windows
from csdg_allennlp.text.segmentation import Span
from csdg_allennlp.text.units import Units, units_of

_WORDS_AT_ONCE, _ARCS_AT_ONCE = 200, 1024  # these bound the memory of a very long sentence


class Tokenized(NamedTuple):
    """A sentence as one model's tokenizer cuts it."""

    sentence: Sentence
    pieces: Pieces
    # Only where words or names are to be found. `pieces` is then theirs.
    units: Units | None

    @property
    def unit_spans(self) -> Sequence[Span]:
        """The characters of each unit."""
        assert self.units
        return self.units.spans

    def of_units(self, scores: np.ndarray) -> np.ndarray:
        """The scores of each unit's first piece, from a head's scores of all pieces."""
        ids, bounds = self.pieces
        is_piece_for_piece = len(ids) == len(bounds) - 1
        return scores[: len(ids)] if is_piece_for_piece else scores[bounds[:-1]]

    def word_bounds(self) -> list[int]:
        """The first piece of each word, and then the number of pieces."""
        if self.units is None:
            return self.pieces.bounds
        if len(self.pieces.ids) == len(self.units.spans) == len(self.sentence.text):
            return [*(word.start for word in self.sentence.words), len(self.pieces.ids)]
        starts = (start for start, _ in self.units.spans)
        at = dict(zip(starts, self.pieces.bounds, strict=False))
        return [*(at[word.start] for word in self.sentence.words), len(self.pieces.ids)]


@dataclass
class Stages:
    """A trained model as the components see it, whether it runs on torch or on ONNX Runtime."""

    spec: ModelSpec
    network: Network
    # None for a model whose embedders need AllenNLP's indexers.
    tokenizer: PieceTokenizer | None = None
    annotator: Annotator | None = None
    # Whether the encoder may see padding. Without it, int8 rounding cannot depend on the batch.
    padding: bool = True

    @cached_property
    def check(self) -> InputCheck:
        """What refuses a sentence that lacks what this model needs."""
        return InputCheck(self.spec, annotates=self.annotator is not None)

    def tokenize(self, sentence: Sentence) -> Tokenized:
        """The sentence's pieces, with its units if the model is to find words or names in it."""
        assert self.tokenizer
        if sentence.words and not self.spec.entity_tags:
            forms = [word.form for word in sentence.words]
            return Tokenized(sentence, self.tokenizer(forms, sentence.source), None)
        units = units_of(sentence, self.tokenizer)
        return Tokenized(sentence, units.pieces, units)

    def encode(self, batch: Sequence[Tokenized]) -> Values:
        """The states of the pieces, and the logits of words and names."""
        rows = [one.pieces.ids for one in batch]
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

    def pool(self, batch: Sequence[Tokenized], values: Values) -> Values:
        """The states of the words, and the logits of their tags."""
        bounds = [one.word_bounds() for one in batch]
        offsets = np.stack([pad([row[:-1] for row in bounds]), pad([row[1:] for row in bounds])], 2)
        parts = [
            self.network("tag", values | {"offsets": offsets[:, start : start + _WORDS_AT_ONCE]})
            for start in range(0, offsets.shape[1], _WORDS_AT_ONCE)
        ]
        return {"offsets": offsets} | _joined(parts, axis=1)

    def score_arcs(self, sentences: Sequence[Sentence], values: Values) -> Values:
        """The logits of arcs and of the event layer, given the sentences' tags."""
        lengths = np.array([len(sentence.words) for sentence in sentences])
        inputs = {"word_mask": np.arange(lengths.max()) < lengths[:, None]}
        for name, feature in self.spec.features.items():
            inputs[f"{name}_ids"] = self._tag_ids(sentences, feature, values)
        return {**self.network("score_arcs", values | inputs), **inputs}

    def _tag_ids(
        self, sentences: Sequence[Sentence], feature: TagSet, values: Values
    ) -> np.ndarray:
        """An unknown tag stays on its word, but the model reads its own in that place."""
        untagged = (word.knowledge is None for sentence in sentences for word in sentence.words)
        if feature.name == "knowledge" and self.annotator and any(untagged):
            # A teacher of graphs alone has not written its tags on the words.
            sentences = [sentence.copy() for sentence in sentences]
            self.annotator.fill(sentences)
        given = pad([feature.ids(sentence) for sentence in sentences])
        is_unusable = (given == MISSING) | (given == UNKNOWN)
        if not feature.predicted or not is_unusable.any():
            return given
        own = values[feature.name][..., FIRST_TAG:].argmax(-1) + FIRST_TAG
        return np.where(is_unusable, own, given)

    def score_labels(self, values: Values, arcs: np.ndarray) -> np.ndarray:
        """The label logits of (sentence, dependent, head) rows."""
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


def _joined(parts: Sequence[Mapping[str, np.ndarray]], axis: int) -> Values:
    if len(parts) == 1:
        return dict(parts[0])
    return {name: np.concatenate([part[name] for part in parts], axis) for name in parts[0]}
