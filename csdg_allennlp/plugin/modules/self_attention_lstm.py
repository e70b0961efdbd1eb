"""The paper's encoder: self-attention layers, then a BiLSTM."""

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.modules import Seq2SeqEncoder
from torch import Tensor, nn
from torch.nn import functional

from csdg_allennlp.plugin.modules.packed_linear import has_bf16
from csdg_allennlp.plugin.modules.transformer import select_rows


class SelfAttention(nn.Module):
    """Scaled multi-head attention with a residual connection and layer norm."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self._head_shape = (heads, width // heads)
        self.projection = nn.Linear(width, 3 * width)
        self.output = nn.Linear(width, width)
        nn.init.zeros_(self.output.weight)  # the layer starts out passing its input on
        self.dropout = nn.Dropout(dropout)
        self.norm = nn.LayerNorm(width)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        batch, length = inputs.size(0), inputs.size(1)
        projected = self.projection(inputs).reshape(batch, length, 3, *self._head_shape)
        query, key, value = projected.permute(2, 0, 3, 1, 4).unbind()  # (batch, head, word, dim)
        attended = functional.scaled_dot_product_attention(query, key, value, mask[:, None, None])
        merged = attended.transpose(1, 2).reshape(batch, length, -1)
        return self.norm(inputs + self.dropout(self.output(merged)))


class BiLstm(nn.Module):
    """One layer. Each sentence is reversed within its length for the backward direction:
    that equals a packed sequence, and keeps the CPU's fused LSTM kernel, which packing loses."""

    def __init__(self, input_dim: int, hidden_dim: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(input_dim, hidden_dim, batch_first=True)
        self.backwards = nn.LSTM(input_dim, hidden_dim, batch_first=True)
        # Torch's default weights shrink the signal severalfold in each layer, and a stack of
        # three then takes epochs to start learning.
        for lstm in (self.forwards, self.backwards):
            nn.init.normal_(lstm.get_parameter("weight_ih_l0"), std=2 * input_dim**-0.5)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        if inputs.is_cpu and torch.is_autocast_enabled("cpu") and not has_bf16(inputs.device):
            with torch.autocast("cpu", enabled=False):  # oneDNN emulates bf16, but not for an LSTM
                return self(inputs.float(), mask)
        positions = torch.arange(inputs.size(1), device=inputs.device)
        mirrored = torch.where(mask, mask.long().sum(1, keepdim=True) - 1 - positions, positions)
        backwards = select_rows(self.backwards(select_rows(inputs, mirrored))[0], mirrored)
        return torch.cat([self.forwards(inputs)[0], backwards], -1)


@Seq2SeqEncoder.register("self_attention_lstm")
class SelfAttentionLstm(Seq2SeqEncoder):
    """Zero layers switch either part off. `hidden_dim` is per direction. `dropout` applies to
    the input of the attention stack and of each LSTM layer."""

    def __init__(
        self,
        input_dim: int,
        attention_layers: int = 2,
        attention_heads: int = 8,
        lstm_layers: int = 3,
        hidden_dim: int = 600,
        dropout: float = 0.3,
    ) -> None:
        super().__init__()
        if attention_layers and input_dim % attention_heads:
            raise ConfigurationError(f"{attention_heads} heads do not divide the width {input_dim}")
        self._input_dim = input_dim
        self._output_dim = 2 * hidden_dim if lstm_layers else input_dim
        self.dropout = nn.Dropout(dropout)
        self.attention = nn.ModuleList(
            SelfAttention(input_dim, attention_heads, dropout) for _ in range(attention_layers)
        )
        self.lstm = nn.ModuleList(
            BiLstm(2 * hidden_dim if layer else input_dim, hidden_dim)
            for layer in range(lstm_layers)
        )

    def get_input_dim(self) -> int:
        return self._input_dim

    def get_output_dim(self) -> int:
        return self._output_dim

    def is_bidirectional(self) -> bool:
        return False  # AllenNLP's question is whether the halves of the output are directions

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        states = self.dropout(inputs) if self.attention else inputs
        for layer in self.attention:
            states = layer(states, mask)
        for layer in self.lstm:
            states = layer(self.dropout(states), mask)
        return states
