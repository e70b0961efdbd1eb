"""What the pipeline needs to know about a trained parser: its tasks, and its stages by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from csdg_allennlp.decoding.graphs import AnyDecoder, Decoder
from csdg_allennlp.doc.knowledge_tags import OUTSIDE
from csdg_allennlp.doc.sentence import Sentence, Word
from csdg_allennlp.rules.words import WordRules
from csdg_allennlp.scoring.calibration import UNCALIBRATED

# Tag ids: 0 pads and 1 is unknown, as in AllenNLP's padded namespaces.
MISSING, UNKNOWN, FIRST_TAG = -1, 1, 2

Values = dict[str, Any]

# Each stage's inputs. A model that lacks a feature or a head lacks its input or output.
STAGES = {
    # (batch, pieces) -> states (batch, pieces, width), words (batch, pieces),
    #                    entities (batch, pieces, tags)
    "encode": ("piece_ids", "piece_mask"),
    # offsets (batch, words, 2) -> word_states (batch, words, width),
    #                              pos and knowledge (batch, words, tags)
    "tag": ("states", "offsets"),
    # (batch, words) -> arcs (batch, dependent, head),
    #                   as_dependent and as_head (batch, 1 + words, width). The root is at 0.
    #                   events (batch, words, classes), negated (batch, words),
    #                   roles (batch, side, word, predicate),
    #                   word_role_labels and predicate_role_labels (batch, 1 + words, labels)
    "score_arcs": ("word_states", "word_mask", "pos_ids", "knowledge_ids"),
    # (arcs, width) -> labels (arcs, labels)
    "score_labels": ("dependents", "heads"),
}


class Network(Protocol):
    """Runs one of the `STAGES`, on torch or on ONNX Runtime. A head's logits bear its name."""

    def __call__(
        self, stage: str, values: Mapping[str, np.ndarray]
    ) -> Mapping[str, np.ndarray]: ...


@dataclass(frozen=True)
class TagSet:
    """The tags of a `Word` attribute, which a model reads, predicts or both."""

    name: str
    tags: list[str]
    predicted: bool
    # Whether XPOS stands in for a POS tag that is missing or unknown.
    reads_xpos: bool = True

    @cached_property
    def _ids(self) -> dict[str | None, int]:
        return dict(zip(self.tags[FIRST_TAG:], range(FIRST_TAG, len(self.tags)), strict=True))

    def knows(self, tag: str | None) -> bool:
        """Whether the tag is one of this set."""
        return tag in self._ids

    def id_of(self, word: Word) -> int:
        """The id of the word's tag, or of its XPOS where that may stand in."""
        tag = getattr(word, self.name)
        if tag in self._ids:
            return self._ids[tag]
        if self.name == "pos" and self.reads_xpos and word.xpos in self._ids:
            return self._ids[word.xpos]
        return MISSING if tag is None else UNKNOWN

    def ids(self, sentence: Sentence) -> list[int]:
        """The id of each word's tag, which may be `MISSING` or `UNKNOWN`."""
        known, words = self._ids.get, sentence.words
        return [known(getattr(word, self.name)) or self.id_of(word) for word in words]


@dataclass(frozen=True)
class ModelSpec:
    """What a model predicts and how its scores are decoded. A bundle's manifest holds it."""

    # Empty for a model without arcs.
    labels: list[str]
    root_label: str
    decoder: AnyDecoder
    features: dict[str, TagSet] = field(default_factory=dict)
    # Whether it takes raw text.
    segments: bool = False
    # The most pieces that the encoder reads at once.
    window: int = 510
    # Empty for a model without an entity head.
    entity_tags: list[str] = field(default_factory=list)
    calibration: tuple[float, float] = UNCALIBRATED
    finds_events: bool = False
    # Of understood roles, as `calibration` is of the graph's arcs.
    role_calibration: tuple[float, float] = UNCALIBRATED
    # The conventions of `rules.words` that its training data mostly contradicts.
    disputed_rules: list[str] = field(default_factory=list)

    @cached_property
    def name_tags(self) -> tuple[str, ...]:
        """The entity head's BIOES tags, without the padding and the unknown one."""
        return tuple(self.entity_tags[FIRST_TAG:])

    @cached_property
    def name_types(self) -> frozenset[str]:
        """The types of names that the entity head finds."""
        return frozenset(tag[2:] for tag in self.name_tags if tag != OUTSIDE)

    @cached_property
    def word_rules(self) -> WordRules:
        """The rules for word boundaries that agree with the model's training data."""
        return WordRules(self.disputed_rules)

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "ModelSpec":
        """The spec in a bundle's manifest."""
        features = {name: TagSet(**tag_set) for name, tag_set in record["features"].items()}
        parts: dict[str, Any] = {"decoder": Decoder(**record["decoder"]), "features": features}
        return cls(**record | parts)
