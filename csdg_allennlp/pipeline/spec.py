"""What the pipeline needs to know about a trained graph parser."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from csdg_allennlp.errors import InputError
from csdg_allennlp.graphs.decoding import Decoder
from csdg_allennlp.graphs.sentence import Sentence

# Tag ids: 0 pads and 1 is unknown, as in AllenNLP's padded namespaces.
MISSING, UNKNOWN, FIRST_TAG = -1, 1, 2
_HINTS = {
    "pos": 'POS tags: fill column 4, or give "pos" in JSON',
    "knowledge": 'knowledge tags: fill column 6 with `csdg annotate`, or give "knowledge" in JSON',
}


class Network(Protocol):
    """A parser's three stages, on torch or on ONNX Runtime. Arc positions put the root at 0.

    encode:       piece_ids, piece_mask (batch, pieces)
                  -> states (batch, pieces, width), word-start logits (batch, pieces)
    score_arcs:   states, piece offsets (batch, words, 2), pos, knowledge (batch, words)
                  -> logits (batch, dependent, head), pos, knowledge,
                     label vectors as dependent and as head (batch, 1 + words, width)
    score_labels: dependent and head vectors (arcs, width) -> logits (arcs, labels)
    """

    def __call__(self, stage: str, *inputs: np.ndarray) -> Sequence[np.ndarray]: ...


@dataclass(frozen=True)
class TagSet:
    """A word feature of a model: `pos` or `knowledge`."""

    name: str
    tags: list[str]
    predicted: bool

    @cached_property
    def _ids(self) -> dict[str | None, int]:
        return {None: MISSING} | {tag: index for index, tag in enumerate(self.tags)}

    def ids(self, sentence: Sentence) -> list[int]:
        return [self._ids.get(getattr(word, self.name), UNKNOWN) for word in sentence.words]

    def check(self, sentence: Sentence) -> None:
        if not self.predicted and any(getattr(word, self.name) is None for word in sentence.words):
            raise InputError(f"this model needs {_HINTS[self.name]}", sentence.source)


@dataclass(frozen=True)
class ModelSpec:
    labels: list[str]
    root_label: str
    decoder: Decoder
    features: dict[str, TagSet] = field(default_factory=dict)
    segments: bool = False
    # The most pieces that the encoder reads at once.
    window: int = 510

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "ModelSpec":
        features = {name: TagSet(**tag_set) for name, tag_set in record["features"].items()}
        parts: dict[str, Any] = {"decoder": Decoder(**record["decoder"]), "features": features}
        return cls(**record | parts)
