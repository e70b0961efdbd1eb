"""int8 with one scale for each row of activations.

ONNX Runtime's dynamic quantisation takes one scale from the whole batch, so a sentence's result
would depend on its neighbours. Each weight keeps its torch name, with its form as a suffix.
"""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

# Without VNNI, x86 adds pairs of u8 x s8 products in 16 bits. 7-bit weights cannot overflow that.
_WEIGHT_LIMIT = 63
_LIMIT = 127
_SMALLEST_WEIGHTS = 1024


class _Rewriter:
    def __init__(self, graph_bytes: bytes) -> None:
        self.model = onnx.load_from_string(graph_bytes)
        self.weights = {
            tensor.name: numpy_helper.to_array(tensor)
            for tensor in self.model.graph.initializer
            if tensor.data_type == onnx.TensorProto.FLOAT
            and np.prod(tensor.dims) >= _SMALLEST_WEIGHTS
        }
        self.nodes: list[onnx.NodeProto] = []
        self._added: set[str] = set()

    def constant(self, value: Any, name: str = "") -> str:
        initializers = self.model.graph.initializer
        name = name or f"constant_{len(initializers)}"
        if name not in self._added:  # layers may share a weight
            self._added.add(name)
            initializers.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def add(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"value_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def finish(self, replaced: frozenset[str] = frozenset()) -> bytes:
        graph = self.model.graph
        used, kept = {output.name for output in graph.output}, []
        for node in reversed(self.nodes):
            if not used.isdisjoint(node.output):
                used.update(node.input)
                kept.append(node)
        for index in reversed(range(len(graph.initializer))):
            if graph.initializer[index].name not in used - replaced:
                del graph.initializer[index]
        nodes = [onnx.NodeProto.FromString(node.SerializeToString()) for node in reversed(kept)]
        graph.ClearField("node")
        graph.node.extend(nodes)
        return self.model.SerializeToString()


def _to_int8(weight: np.ndarray, axis: int, limit: int) -> tuple[np.ndarray, np.ndarray]:
    scales = np.maximum(np.abs(weight).max(axis, keepdims=True), 1e-12) / np.float32(limit)
    return np.round(weight / scales).astype(np.int8), scales


def quantize(graph_bytes: bytes) -> bytes:
    """Linear layers multiply in int8, and embedding tables are stored in it."""
    graph = _Rewriter(graph_bytes)
    if (operators := helper.make_opsetid("com.microsoft", 1)) not in graph.model.opset_import:
        graph.model.opset_import.append(operators)
    step, zero_point = graph.constant(np.float32(1 / _LIMIT)), graph.constant(np.uint8(128))
    quantized: dict[str, tuple[str, str]] = {}  # query, key and value share their input
    transposed = {}  # torch multiplies by a weight's transpose
    for node in graph.model.graph.node:
        if node.op_type == "Transpose" and node.input[0] in graph.weights:
            transposed[node.output[0]] = node.input[0]
        if node.op_type == "MatMul" and node.input[1] in transposed:
            values, name = node.input[0], transposed[node.input[1]]
            if values not in quantized:
                largest = graph.add("ReduceMax", graph.add("Abs", values), axes=[-1])
                largest = graph.add("Max", largest, graph.constant(np.float32(1e-12)))
                shares = graph.add("Mul", values, graph.add("Reciprocal", largest))
                quantized[values] = graph.add("QuantizeLinear", shares, step, zero_point), largest
            rounded, largest = quantized[values]
            weight, scales = _to_int8(graph.weights[name].T, 0, _WEIGHT_LIMIT)
            stored = graph.constant(weight, f"{name}:columns")
            product = graph.add(
                "MatMulIntegerToFloat",
                *(rounded, stored, step, graph.constant(scales[0], f"{name}:scales"), zero_point),
                domain="com.microsoft",
            )
            graph.add("Mul", product, largest, output=node.output[0])
        elif node.op_type == "Gather" and node.input[0] in graph.weights:
            name = node.input[0]
            table, scales = _to_int8(graph.weights[name], 1, _LIMIT)
            rows = graph.add("Gather", graph.constant(table, f"{name}:rows"), node.input[1])
            scale = graph.add("Gather", graph.constant(scales, f"{name}:scales"), node.input[1])
            rows = graph.add("Cast", rows, to=onnx.TensorProto.FLOAT)
            graph.add("Mul", rows, scale, output=node.output[0])
        else:
            graph.nodes.append(node)
    return graph.finish()


def halve_weights(graph_bytes: bytes) -> bytes:
    """Store weights in fp16. ONNX Runtime widens them once, when it loads the graph."""
    graph = _Rewriter(graph_bytes)
    for name, weight in graph.weights.items():
        half = graph.constant(weight.astype(np.float16), f"{name}:half")
        graph.add("Cast", half, output=name, to=onnx.TensorProto.FLOAT)
    graph.nodes.extend(graph.model.graph.node)
    return graph.finish(replaced=frozenset(graph.weights))


def named_weights(graph_bytes: bytes) -> dict[str, np.ndarray]:
    """A graph's weights in fp32, however they are stored, as torch names and shapes them."""
    tensors = onnx.load_from_string(graph_bytes).graph.initializer
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in tensors}
    weights = {}
    for key, array in stored.items():
        name, _, form = key.partition(":")
        if form in ("rows", "columns"):
            array = array * stored[f"{name}:scales"]
        if form != "scales":
            weights[name] = (array.T if form == "columns" else array).astype(np.float32)
    return weights
