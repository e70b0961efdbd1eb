"""Linear layers that predict through oneDNN, with weights laid out for it once.

Torch's default fp32 product runs at half that rate on AMD processors, and under autocast it
converts every weight again for each batch.
"""

import torch
from torch import Tensor, nn


def has_bf16(device: torch.device) -> bool:
    """Whether the device multiplies in bf16 without emulating it."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


class PackedLinear(nn.Linear):
    """A linear layer that keeps its packed weight for as long as the weight is unchanged."""

    _packed: tuple[tuple[torch.dtype, int, int], Tensor, Tensor | None] | None = None

    def train(self, mode: bool = True) -> "PackedLinear":
        if mode:
            self._packed = None
        return super().train(mode)

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_packed": None}

    def forward(self, inputs: Tensor) -> Tensor:
        is_plain = self.training or torch.is_grad_enabled() or torch.jit.is_tracing()
        dtype = torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32
        is_plain = is_plain or (dtype == torch.bfloat16 and not has_bf16(inputs.device))
        if is_plain or not inputs.is_cpu or not inputs.numel():
            return super().forward(inputs)
        key, packed = (dtype, self.weight._version, self.weight.data_ptr()), self._packed
        if packed is None or packed[0] != key:
            weight = torch.ops.mkldnn._reorder_linear_weight(self.weight.to(dtype))
            self._packed = packed = key, weight, None if self.bias is None else self.bias.to(dtype)
        return torch.ops.mkldnn._linear_pointwise(inputs.to(dtype), *packed[1:], "none", [], "")


def pack_linear_layers(model: nn.Module) -> None:
    """Turn the model's linear layers into `PackedLinear` ones, where oneDNN can run them."""
    if (
        torch.backends.mkldnn.is_available()
        and torch.backends.cpu.get_cpu_capability()[:3] == "AVX"
    ):
        for module in model.modules():
            if type(module) is nn.Linear:
                module.__class__ = PackedLinear
