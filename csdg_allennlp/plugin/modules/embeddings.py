"""The tree parser's embeddings."""

from typing import Any

import torch
from allennlp.data import Vocabulary
from allennlp.modules import Embedding, TokenEmbedder
from torch import Tensor

from csdg_allennlp.pipeline.spec import UNKNOWN
from csdg_allennlp.plugin.dataset_readers.indexers import MORPHOLOGY


@TokenEmbedder.register("droppable_embedding")
class DroppableEmbedding(Embedding):
    """An `embedding` that sees the unknown token in place of some tokens in training.

    Each is dropped with probability `dropout`. With the `counted_word` indexer, a word seen c
    times is also kept only with probability c / (alpha + c).
    """

    def __init__(self, dropout: float = 0.0, alpha: float = 0.25, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._dropout, self._alpha = dropout, alpha

    def forward(self, tokens: Tensor, counts: Tensor | None = None) -> Tensor:
        if self.training:
            keep = torch.full(tokens.shape, 1.0 - self._dropout, device=tokens.device)
            if counts is not None and self._alpha:
                keep = keep * counts / (self._alpha + counts)
            tokens = tokens.masked_fill(torch.rand_like(keep) >= keep, UNKNOWN)
        return super().forward(tokens)


@TokenEmbedder.register("morphology")
class MorphologyEmbedder(TokenEmbedder):
    """The sum of one vector for each of a word's features."""

    def __init__(self, vocab: Vocabulary, embedding_dim: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.embedding = DroppableEmbedding(
            dropout, vocab=vocab, vocab_namespace=MORPHOLOGY, embedding_dim=embedding_dim
        )

    def get_output_dim(self) -> int:
        return self.embedding.get_output_dim()

    def forward(self, features: Tensor, owners: Tensor, mask: Tensor) -> Tensor:
        vectors = self.embedding(features) * (features > 0)[..., None]
        sums = vectors.new_zeros(*mask.shape, vectors.size(-1))
        return sums.scatter_add(1, owners[..., None].expand_as(vectors), vectors)
