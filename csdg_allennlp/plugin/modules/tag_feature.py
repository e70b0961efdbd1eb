"""POS and knowledge tags as inputs."""

import torch
from torch import Tensor, nn

from csdg_allennlp.pipeline.spec import FIRST_TAG, MISSING, UNKNOWN

# Shares of the training input: tags hidden, so that the unknown tag is learned too, and
# sentences that see the tagger's tags, as raw text will.
_UNKNOWN_RATE = 0.02
_PREDICTED_RATE = 0.3


class TagFeature(nn.Module):
    """The embedding of one kind of tag."""

    def __init__(self, tags: int, dim: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(tags, dim)
        nn.init.normal_(self.embedding.weight, std=0.5)

    def choose(self, given: Tensor, logits: Tensor | None) -> Tensor:
        """The tags to read: the given ones, and the tagger's where those are missing or unknown."""
        tags = given
        if logits is not None:
            replaced = (given == MISSING) | (given == UNKNOWN)
            if self.training:
                replaced = replaced | (torch.rand_like(logits[:, :1, 0]) < _PREDICTED_RATE)
            tags = torch.where(replaced, logits[..., FIRST_TAG:].argmax(-1) + FIRST_TAG, given)
        if self.training:
            tags = tags.masked_fill(torch.rand_like(tags.float()) < _UNKNOWN_RATE, UNKNOWN)
        return tags

    def forward(self, tags: Tensor) -> Tensor:
        return self.embedding(tags)
