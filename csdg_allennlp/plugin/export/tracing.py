"""One stage of a network as an ONNX graph, with inputs, outputs and weights under their names."""

import io
import warnings
from collections.abc import Mapping, Sequence

import onnx
import torch
from torch import Tensor

_OPSET = 17
_PREFIX = "module."


class _Stage(torch.nn.Module):
    def __init__(
        self, module: torch.nn.Module, method: str, inputs: Sequence[str], outputs: Sequence[str]
    ) -> None:
        super().__init__()
        self.module, self._method, self._inputs, self._outputs = module, method, inputs, outputs

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        values = getattr(self.module, self._method)(**dict(zip(self._inputs, inputs, strict=True)))
        return tuple(values[name] for name in self._outputs)


def trace(
    module: torch.nn.Module, method: str, inputs: Mapping[str, Tensor], outputs: Sequence[str]
) -> bytes:
    """Any axis may vary, but for the width of vectors."""
    axes = {
        name: {
            axis: f"{name}_{axis}" for axis in range(min(2, one.dim() - one.is_floating_point()))
        }
        for name, one in inputs.items()
    }
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer warns of every shape check in transformers
        # The tracing exporter, since the newer one fixes the sequence length of an LSTM.
        torch.onnx.export(
            _Stage(module, method, list(inputs), outputs).eval(),
            tuple(inputs.values()),
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=_OPSET,
            dynamo=False,
            # Folding would rename weights, and merge equal ones. ONNX Runtime folds as it loads.
            do_constant_folding=False,
            keep_initializers_as_inputs=True,
        )
    model = onnx.load_from_string(file.getvalue())
    graph = model.graph
    for index in reversed(range(len(graph.input))):
        if graph.input[index].name not in inputs:
            del graph.input[index]
    for tensor in graph.initializer:
        tensor.name = tensor.name.removeprefix(_PREFIX)
    for node in graph.node:
        node.input[:] = [name.removeprefix(_PREFIX) for name in node.input]
    return model.SerializeToString()
