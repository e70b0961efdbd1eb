"""A configured encoder over a learned root and the words."""

import torch
from allennlp.common import Lazy
from allennlp.common.checks import check_dimensions_match
from allennlp.modules import Seq2SeqEncoder
from torch import Tensor, nn


class RootedEncoder(nn.Module):
    """The encoder's input width is passed in, so configs can switch features without sums."""

    def __init__(self, encoder: Lazy[Seq2SeqEncoder], input_dim: int, dropout: float) -> None:
        super().__init__()
        self.layers = encoder.construct(input_dim=input_dim, input_size=input_dim)
        check_dimensions_match(input_dim, self.layers.get_input_dim(), "features", "encoder input")
        self.output_dim = self.layers.get_output_dim()
        self.root = nn.Parameter(torch.randn(1, 1, input_dim) * 0.5)
        self.dropout = nn.Dropout(dropout)

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        """(batch, words, input) to (batch, 1 + words, output)."""
        inputs = torch.cat([self.root.expand(words.size(0), -1, -1), words], 1)
        # Every sentence has a first word, so its mask serves for the root.
        return self.dropout(self.layers(inputs, torch.cat([mask[:, :1], mask], 1)))
