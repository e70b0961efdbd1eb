"""A transformer's layers as ONNX Runtime's own operators.

Traced as it is written, attention with rotary positions is dozens of small operators.
"""

from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import GELUActivation
from transformers.models.bert.modeling_bert import BertIntermediate
from transformers.models.roformer.modeling_roformer import (
    RoFormerIntermediate,
    RoFormerSelfAttention,
)


class _Operator(torch.autograd.Function):
    """An operator whose output is shaped like its first input. Tracing needs only that shape."""

    @staticmethod
    def forward(ctx: Any, name: str, attributes: dict[str, int], *inputs: Tensor) -> Tensor:
        return inputs[0].clone()

    @staticmethod
    def symbolic(graph: Any, name: str, attributes: dict[str, int], *inputs: Any) -> Any:
        if name == "MultiHeadAttention":  # its fourth input, a bias, is left out
            absent = graph.op("prim::Constant").setType(torch.OptionalType.ofTensor())
            inputs = (*inputs[:3], absent, *inputs[3:])
        integers = {f"{key}_i": value for key, value in attributes.items()}
        output = graph.op(f"com.microsoft::{name}", *inputs, **integers)
        return output.setType(inputs[0].type().with_sizes([None, None, None]))


class _RotaryAttention(nn.Module):
    def __init__(self, original: RoFormerSelfAttention) -> None:
        super().__init__()
        self.query, self.key, self.value = original.query, original.key, original.value
        self._heads = {"num_heads": original.num_attention_heads}

    def forward(self, states: Tensor, penalties: Tensor, angles: Tensor, *_: Any) -> tuple[Tensor]:
        """`penalties` are (batch, 1, 1, pieces), and `angles` (1, 1, pieces, sines + cosines)."""
        sines, cosines = angles[0, 0].chunk(2, -1)
        turns = torch.zeros(1, dtype=torch.long), cosines, sines  # from position 0 on
        query, key = (
            _Operator.apply("RotaryEmbedding", self._heads | {"interleaved": 1}, one, *turns)
            for one in (self.query(states), self.key(states))
        )
        inputs = query, key, self.value(states), (penalties[:, 0, 0] == 0).int()
        return (_Operator.apply("MultiHeadAttention", self._heads, *inputs),)


class _Widening(nn.Module):
    """The first half of a feed-forward layer, with GELU's tanh approximation."""

    def __init__(self, original: BertIntermediate | RoFormerIntermediate) -> None:
        super().__init__()
        self.dense = original.dense

    def forward(self, states: Tensor) -> Tensor:
        return _Operator.apply("FastGelu", {}, states @ self.dense.weight.T, self.dense.bias)


def _has_gelu(module: nn.Module) -> bool:
    is_widening = isinstance(module, BertIntermediate | RoFormerIntermediate)
    return is_widening and isinstance(module.intermediate_act_fn, GELUActivation)


def fuse(transformer: nn.Module, approximate: bool) -> None:
    """Leaves it fit for tracing alone. The approximate GELU errs by less than int8's rounding."""
    for parent in list(transformer.modules()):
        for name, child in parent.named_children():
            if isinstance(child, RoFormerSelfAttention) and not child.rotary_value:
                setattr(parent, name, _RotaryAttention(child))
            elif approximate and _has_gelu(child):
                setattr(parent, name, _Widening(child))
