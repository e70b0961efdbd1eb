"""Trees, with the margin losses of Kiperwasser and Goldberg (2016)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from csdg_allennlp.decoding.trees import best_trees
from csdg_allennlp.doc.sentence import Arc, Word
from csdg_allennlp.pipeline.spec import Values
from csdg_allennlp.plugin.heads.arcs import IMPOSSIBLE, LABELS, ArcHead
from csdg_allennlp.plugin.heads.base import Entries, Example, Head, Target
from csdg_allennlp.text.batching import pad


@Head.register("tree")
class TreeHead(ArcHead):
    """Learns to score the gold tree above every other by a margin."""

    task = "tree"

    def __init__(self, projective: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._projective = projective

    @staticmethod
    def arcs_into(word: Word) -> Iterable[Arc]:
        return [arc] if (arc := word.tree_arc) else []

    @classmethod
    def targets(cls, example: Example) -> dict[str, Entries]:
        """Margins have no use for a teacher's probabilities."""
        return super().targets(Example(replace(example.sentence, soft=None)))

    def loss(self, values: Values, targets: Mapping[str, Target]) -> Tensor:
        arcs, lengths = targets["arcs"].at.unbind(1), values["word_mask"].sum(1).tolist()
        hinge = tree_hinge_loss(values["arcs"], arcs, lengths, self._projective)
        labels = targets[LABELS]
        return hinge + label_margin_loss(self.label_logits(values, labels), labels.at[:, -1])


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
    rival = scores.scatter(1, labels[:, None], IMPOSSIBLE).amax(1)
    return (1 + rival - scores.gather(1, labels[:, None])[:, 0]).clamp(min=0).sum()
