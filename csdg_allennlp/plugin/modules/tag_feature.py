"""POS and knowledge tags as inputs, and as outputs where the input lacks them."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from csdg_allennlp.pipeline.spec import FIRST_TAG, MISSING, UNKNOWN, TagSet

# Shares of the training input: tags hidden, so that the unknown tag is learned too, and
# sentences that see the tagger's tags, as raw text will.
_UNKNOWN_RATE = 0.02
_PREDICTED_RATE = 0.3


def tagger(input_dim: int, hidden_dim: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(input_dim, hidden_dim), nn.GELU(), nn.Linear(hidden_dim, outputs)
    )


class TagFeature(nn.Module):
    def __init__(self, tag_set: TagSet, dim: int, input_dim: int, tagger_dim: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(len(tag_set.tags), dim)
        nn.init.normal_(self.embedding.weight, std=0.5)
        self.tagger = (
            tagger(input_dim, tagger_dim, len(tag_set.tags)) if tag_set.predicted else None
        )

    def forward(self, words: Tensor, given: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        """The tags' vectors, the tags used, and the tagger's logits."""
        tags, logits = given, None
        if self.tagger is not None:
            logits = self.tagger(words).float()
            replaced = given == MISSING
            if self.training:
                replaced = replaced | (torch.rand_like(logits[:, :1, 0]) < _PREDICTED_RATE)
            tags = torch.where(replaced, logits[..., FIRST_TAG:].argmax(-1) + FIRST_TAG, given)
        if self.training:
            tags = tags.masked_fill(torch.rand_like(tags.float()) < _UNKNOWN_RATE, UNKNOWN)
        return self.embedding(tags), tags, logits


def tagging_loss(logits: Tensor, gold: Tensor) -> Tensor:
    """Summed over the words that have a known tag."""
    targets = gold.masked_fill(gold < FIRST_TAG, MISSING).flatten()
    return functional.cross_entropy(
        logits.flatten(0, 1), targets, ignore_index=MISSING, reduction="sum"
    )
