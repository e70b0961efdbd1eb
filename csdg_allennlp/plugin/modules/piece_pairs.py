"""Hashed embeddings of neighbouring pieces, where a small model can keep a lexicon."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_WIDTH = 32
_DROPOUT = 0.2  # of whole pairs, so that unseen words are still read by their characters
_PRIME = 1_000_003


class PiecePairs(nn.Module):
    """Vectors to add to a transformer's input. They start at zero, to join a trained model."""

    def __init__(self, buckets: int, output_dim: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(buckets, _WIDTH)
        nn.init.zeros_(self.embedding.weight)
        self.projection = nn.Linear(2 * _WIDTH, output_dim, bias=False)

    def forward(self, ids: Tensor) -> Tensor:
        """(batch, pieces) to (batch, pieces, width), from the pair on each side of a piece."""
        padded = functional.pad(ids, (1, 1))
        buckets = (padded[:, :-1] * _PRIME + padded[:, 1:]) % self.embedding.num_embeddings
        pairs = functional.dropout1d(self.embedding(buckets), _DROPOUT, self.training)
        return self.projection(torch.cat([pairs[:, :-1], pairs[:, 1:]], -1))
