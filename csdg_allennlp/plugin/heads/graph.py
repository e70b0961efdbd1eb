"""Graphs, where a word may have several heads."""

from collections.abc import Iterable, Mapping
from typing import Any

import torch
from allennlp.common import Registrable
from torch import Tensor, nn
from torch.nn import functional

from csdg_allennlp.doc.sentence import Arc, Word
from csdg_allennlp.pipeline.spec import Values
from csdg_allennlp.plugin.heads.arcs import IMPOSSIBLE, LABELS, ArcHead
from csdg_allennlp.plugin.heads.base import Head, Target


class ArcLoss(nn.Module, Registrable):
    """The summed loss of `logits`, `wanted` probabilities and a mask of `possible` pairs.

    Each is (batch, dependent, head).
    """


class PairsAndHeads(ArcLoss):
    """Binary cross-entropy of each pair, plus a softmax over each word's heads."""

    def __init__(self, edge_weight: float, head_weight: float) -> None:
        super().__init__()
        self._edge_weight, self._head_weight = edge_weight, head_weight

    def forward(self, logits: Tensor, wanted: Tensor, possible: Tensor) -> Tensor:
        loss = self._edge_weight * functional.binary_cross_entropy_with_logits(
            logits, wanted, possible.float(), reduction="sum"
        )
        if not self._head_weight:
            return loss
        log_probabilities = logits.masked_fill(~possible, IMPOSSIBLE).log_softmax(-1)
        shares = functional.normalize(wanted, 1, -1)
        return loss - self._head_weight * (shares * log_probabilities).sum()


@Head.register("graph")
class GraphHead(ArcHead):
    """Learns any number of heads for each word."""

    task = "graph"

    def __init__(self, arc_loss: ArcLoss, label_smoothing: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.arc_loss, self._smoothing = arc_loss, label_smoothing

    @staticmethod
    def arcs_into(word: Word) -> Iterable[Arc]:
        return word.heads

    def loss(self, values: Values, targets: Mapping[str, Target]) -> Tensor:
        logits, labels = values["arcs"], targets[LABELS]
        arcs = self.arc_loss(logits, *dense_arcs(logits, targets["arcs"], values["word_mask"]))
        return arcs + label_loss(self.label_logits(values, labels), labels, self._smoothing)


def dense_arcs(logits: Tensor, target: Target, mask: Tensor) -> tuple[Tensor, Tensor]:
    """The wanted probability of each pair, and which count: a word without a head does not."""
    wanted = torch.zeros_like(logits).index_put_(target.at.unbind(1), target.probability)
    is_head = functional.pad(mask, (1, 0), value=True)
    is_loop = torch.eye(logits.size(1), dtype=torch.bool, device=logits.device)
    possible = wanted.any(2, keepdim=True) & is_head[:, None] & ~is_loop
    return wanted * possible, possible


def label_loss(logits: Tensor, target: Target, smoothing: float) -> Tensor:
    """Logits are (entries, labels)."""
    losses = functional.cross_entropy(
        logits, target.at[:, -1], reduction="none", label_smoothing=smoothing
    )
    return (losses * target.probability).sum()
