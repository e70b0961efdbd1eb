"""Graphs, where a word may have several heads."""

from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from csdg_allennlp.doc.sentence import Arc, Word
from csdg_allennlp.pipeline.spec import Values
from csdg_allennlp.plugin.heads.arcs import IMPOSSIBLE, LABELS, ArcHead
from csdg_allennlp.plugin.heads.base import Head, Target


@Head.register("graph")
class GraphHead(ArcHead):
    """Learns each arc on its own, and optionally a softmax over each word's heads."""

    task = "graph"

    def __init__(
        self,
        edge_loss_weight: float = 1.0,
        head_loss_weight: float = 0.0,
        label_smoothing: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._arc_weights, self._smoothing = (edge_loss_weight, head_loss_weight), label_smoothing

    @staticmethod
    def arcs_into(word: Word) -> Iterable[Arc]:
        return word.heads

    def loss(self, values: Values, targets: Mapping[str, Target]) -> Tensor:
        arcs = arc_loss(values["arcs"], targets["arcs"], values["word_mask"], *self._arc_weights)
        labels = targets[LABELS]
        return arcs + label_loss(self.label_logits(values, labels), labels, self._smoothing)


def arc_loss(
    logits: Tensor, target: Target, mask: Tensor, edge_weight: float, head_weight: float
) -> Tensor:
    """Binary cross-entropy of each pair, plus a softmax over each word's heads.

    A word without any head is not annotated.
    """
    wanted = torch.zeros_like(logits).index_put_(target.at.unbind(1), target.probability)
    is_head = functional.pad(mask, (1, 0), value=True)
    is_loop = torch.eye(logits.size(1), dtype=torch.bool, device=logits.device)
    possible = wanted.any(2, keepdim=True) & is_head[:, None] & ~is_loop
    wanted = wanted * possible
    loss = edge_weight * functional.binary_cross_entropy_with_logits(
        logits, wanted, possible.float(), reduction="sum"
    )
    if not head_weight:
        return loss
    log_probabilities = logits.masked_fill(~possible, IMPOSSIBLE).log_softmax(-1)
    return loss - head_weight * (functional.normalize(wanted, 1, -1) * log_probabilities).sum()


def label_loss(logits: Tensor, target: Target, smoothing: float) -> Tensor:
    """Logits are (entries, labels)."""
    losses = functional.cross_entropy(
        logits, target.at[:, -1], reduction="none", label_smoothing=smoothing
    )
    return (losses * target.probability).sum()
