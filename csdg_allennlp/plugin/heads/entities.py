"""Names: a BIOES tag for each unit, so that a name may lie inside a word."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from typing import ClassVar

import torch
from torch import Tensor

from csdg_allennlp.decoding.names import bioes_tags
from csdg_allennlp.doc.knowledge_tags import OUTSIDE
from csdg_allennlp.pipeline.spec import FIRST_TAG, Values
from csdg_allennlp.plugin.heads.base import Entries, Example, Head, Target, cross_entropy
from csdg_allennlp.plugin.heads.tags import TagsHead


@Head.register("entities")
class EntitiesHead(TagsHead):
    """Tags the first piece of each unit."""

    task, reads = "entities", "states"
    namespaces: ClassVar = {"entities": task, "marked": task}
    # Nearly every target is "outside", so a softened head would teach the encoder to find no names.
    softened = ()

    @classmethod
    def targets(cls, example: Example) -> dict[str, Entries]:
        names, types = example.sentence.names, example.entity_types
        if names is None or not types or not example.tokenizer:
            return {}
        starts = [start for start, _ in example.units.spans]
        spans = [
            (bisect_right(starts, a) - 1, bisect_left(starts, b), kind) for a, b, kind in names
        ]
        tags = bioes_tags(spans, len(starts))
        gold = [(start, tag, 1) for start, tag in zip(starts, tags, strict=True)]
        marked = [OUTSIDE, *(f"{prefix}-{kind}" for kind in sorted(types) for prefix in "BIES")]
        return {
            "entities": example.on_pieces(example.soft("entities") or gold),
            "marked": [(tag, 1) for tag in marked],
        }

    def loss(self, values: Values, targets: Mapping[str, Target]) -> Tensor:
        """Unmarked text may be outside any name, or in one of a type that its corpus ignores."""
        log_probabilities = values["entities"].log_softmax(-1)  # (batch, pieces, tags)
        ids = torch.arange(len(self.tags), device=log_probabilities.device)
        is_outside = ids == self.tags.index(OUTSIDE)
        ruled_out = (ids < FIRST_TAG).repeat(len(log_probabilities), 1)
        ruled_out[targets["marked"].at.unbind(1)] = True
        allowed = log_probabilities.masked_fill((ruled_out & ~is_outside)[:, None], -torch.inf)
        merged = torch.where(is_outside, allowed.logsumexp(-1, keepdim=True), log_probabilities)
        return cross_entropy(merged, targets["entities"])
