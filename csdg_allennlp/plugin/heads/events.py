"""Events: which words are predicates, in which modality, and whether they are negated."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from csdg_allennlp.doc.events import EVENT_CLASSES, NO_EVENT
from csdg_allennlp.pipeline.spec import Values
from csdg_allennlp.plugin.heads.base import (
    Entries,
    Example,
    Head,
    Target,
    binary_cross_entropy,
    cross_entropy,
    tagger,
)

# Few predicates are negated, and a reversed fact is the worst error.
_NEGATION_WEIGHT = 2


@Head.register("events")
class EventsHead(Head):
    """Classifies each word from its state before the encoder and after it."""

    task, reads, also_reads = "events", "encoded", ("word_states",)

    def __init__(self, input_dim: int, word_dim: int, hidden_dim: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.layers = tagger(input_dim + word_dim, hidden_dim, len(EVENT_CLASSES) + 1)

    @classmethod
    def targets(cls, example: Example) -> dict[str, Entries]:
        if not example.sentence.marks_events:
            return {}
        words = example.sentence.words
        events = example.soft("events") or [(w.id, w.event or NO_EVENT, 1) for w in words]
        negated = example.soft("negated") or [(w.id, w.negated) for w in words if w.event]
        return {
            "events": [(word - 1, EVENT_CLASSES.index(name), p) for word, name, p in events],
            "negated": [(word - 1, p) for word, p in negated],
        }

    def forward(self, states: Tensor, word_states: Tensor) -> Values:  # type: ignore[override]
        logits = self.layers(torch.cat([states[:, 1:], word_states], -1)).float()
        return {"events": logits[..., :-1], "negated": logits[..., -1]}

    def loss(self, values: Values, targets: Mapping[str, Target]) -> Tensor:
        loss = cross_entropy(values["events"].log_softmax(-1), targets["events"])
        if "negated" not in targets:  # the batch has no predicate
            return loss
        return loss + _NEGATION_WEIGHT * binary_cross_entropy(values["negated"], targets["negated"])
