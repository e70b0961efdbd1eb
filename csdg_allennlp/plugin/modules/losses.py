"""The parsers' losses, each summed over a batch. Arc scores are (batch, dependent, head)."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from csdg_allennlp.graphs.trees import best_trees
from csdg_allennlp.plugin.dataset_readers.fields import UNSEEN
from csdg_allennlp.text.batching import pad

_IMPOSSIBLE = -1e4


def arc_loss(
    logits: Tensor, arcs: Sequence[Tensor], mask: Tensor, edge_weight: float, head_weight: float
) -> Tensor:
    """Binary cross-entropy of each pair, plus a softmax over each word's heads."""
    is_head, is_word = functional.pad(mask, (1, 0), value=True), functional.pad(mask, (1, 0))
    is_loop = torch.eye(logits.size(1), dtype=torch.bool, device=logits.device)
    possible = is_word[:, :, None] & is_head[:, None] & ~is_loop
    targets = torch.zeros_like(logits).index_put_(tuple(arcs), logits.new_ones(())) * possible
    loss = edge_weight * functional.binary_cross_entropy_with_logits(
        logits, targets, possible.float(), reduction="sum"
    )
    if not head_weight:
        return loss
    shares = targets / targets.sum(-1, keepdim=True).clamp(min=1)
    log_probabilities = logits.masked_fill(~possible, _IMPOSSIBLE).log_softmax(-1)
    return loss - head_weight * (shares * log_probabilities).sum()


def label_loss(logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    return functional.cross_entropy(
        logits, labels, ignore_index=UNSEEN, reduction="sum", label_smoothing=smoothing
    )


def segmentation_loss(logits: Tensor, offsets: Tensor) -> Tensor:
    """Whether each piece starts a word."""
    starts = torch.zeros_like(logits).scatter_(1, offsets[..., 0], 1.0)
    positions = torch.arange(logits.size(1), device=logits.device)
    mask = positions < offsets[..., 1].amax(1, keepdim=True)
    return functional.binary_cross_entropy_with_logits(
        logits, starts, mask.float(), reduction="sum"
    )


def tree_hinge_loss(
    scores: Tensor, arcs: Sequence[Tensor], lengths: list[int], projective: bool
) -> Tensor:
    """How far the best tree beats the gold one, when each wrong arc gets a bonus of 1."""
    is_gold = torch.zeros_like(scores).index_put_(tuple(arcs), scores.new_ones(()))
    augmented = scores + 1 - is_gold
    trees = best_trees(augmented.detach().cpu().numpy(), lengths, projective)
    heads = functional.pad(torch.from_numpy(pad(trees)), (1, 0)).to(scores.device)
    best = augmented.gather(2, heads[..., None])[..., 0] * is_gold.sum(-1)
    # A non-projective gold tree can beat every projective one. Its loss is then zero.
    return (best - (scores * is_gold).sum(-1)).sum(1).clamp(min=0).sum()


def label_margin_loss(scores: Tensor, labels: Tensor) -> Tensor:
    """The gold label should beat the best other one by 1."""
    seen = labels != UNSEEN
    scores, labels = scores[seen], labels[seen, None]
    rival = scores.scatter(1, labels, _IMPOSSIBLE).amax(1)
    return (1 + rival - scores.gather(1, labels)[:, 0]).clamp(min=0).sum()
