"""Rounding a network to int8, so that no sentence's result depends on the others in its batch.

ONNX Runtime's dynamic quantisation takes one scale from the whole batch. Here an input has a fixed
scale, where sample text has shown its range, and else one for each row, which is slower.
Each weight keeps its torch name, with its form as a suffix.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

from csdg_allennlp.runtime.sessions import OnnxNetwork

# Without VNNI, x86 adds pairs of u8 x s8 products in 16 bits. 7-bit weights cannot overflow that.
_WEIGHT_LIMIT = 63
_LIMIT = 127
_SMALLEST_WEIGHTS = 1024
_TINY = 1e-12
# This share of a sample's rows may have a value outside a fixed range, for finer steps within it.
_CLIPPED_ROWS = 0.005
# An input whose outliers need a range this many times a usual row's keeps a scale for each row.
_WIDEST_RANGE = 2

# The lowest and the highest value, by the name of a linear layer's input.
Ranges = Mapping[str, tuple[float, float]]


class _Rounded(NamedTuple):
    """The names of an input in uint8, and of what restores it. `row_scales` may be empty."""

    values: str
    step: str
    zero_point: str
    row_scales: str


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
    scales = np.maximum(np.abs(weight).max(axis, keepdims=True), _TINY) / np.float32(limit)
    return np.round(weight / scales).astype(np.int8), scales


class _Linear(NamedTuple):
    """The names in a linear layer. `bias` is empty where it has none, or adds it elsewhere."""

    values: str
    weight: str
    bias: str
    output: str


def _linear_layers(graph: _Rewriter) -> dict[str, _Linear]:
    """Each layer with a large weight, by the output of its last node."""
    stored = {tensor.name for tensor in graph.model.graph.initializer}
    transposed, layers = {}, {}
    for node in graph.model.graph.node:
        inputs, output = list(node.input), node.output[0]
        if node.op_type == "Transpose" and inputs[0] in graph.weights:
            transposed[output] = inputs[0]  # torch multiplies by a weight's transpose
        elif node.op_type == "MatMul" and inputs[1] in transposed:
            layers[output] = _Linear(inputs[0], transposed[inputs[1]], "", output)
        elif node.op_type == "Add" and inputs[0] in stored and inputs[1] in layers:
            layers[output] = layers.pop(inputs[1])._replace(bias=inputs[0], output=output)
        elif node.op_type == "Gemm" and inputs[1] in graph.weights:  # over a plain matrix
            layers[output] = _Linear(inputs[0], inputs[1], "".join(inputs[2:]), output)
    return layers


def input_ranges(graph_bytes: bytes, feeds: Iterable[Mapping[str, np.ndarray]]) -> Ranges:
    """A fixed range for each linear layer's input that can do with one, from running the feeds."""
    graph = _Rewriter(graph_bytes)
    names = {layer.values for layer in _linear_layers(graph).values()}
    outputs = graph.model.graph.output
    outputs.extend(onnx.ValueInfoProto(name=name) for name in names - {one.name for one in outputs})
    network = OnnxNetwork({"stage": graph.model.SerializeToString()})
    lows, highs = defaultdict(list), defaultdict(list)
    for values in (network("stage", feed) for feed in feeds):
        for name in names:
            lows[name].append(values[name].min(-1).ravel())
            highs[name].append(values[name].max(-1).ravel())
    ranges = {}
    for name in lows:
        low, high = np.concatenate(lows[name]), np.concatenate(highs[name])
        bottom = min(np.quantile(low, _CLIPPED_ROWS), -_TINY)
        top = max(np.quantile(high, 1 - _CLIPPED_ROWS), _TINY)
        usual_row_range = 2 * np.median(np.maximum(-low, high))
        if top - bottom <= _WIDEST_RANGE * usual_row_range:
            ranges[name] = bottom, top
    return ranges


class _Quantizer(_Rewriter):
    def __init__(self, graph_bytes: bytes, ranges: Ranges) -> None:
        super().__init__(graph_bytes)
        self._ranges = ranges
        self._rounded: dict[str, _Rounded] = {}  # query, key and value share their input
        if (operators := helper.make_opsetid("com.microsoft", 1)) not in self.model.opset_import:
            self.model.opset_import.append(operators)

    def _round(self, values: str) -> _Rounded:
        row_scales = ""
        if values in self._ranges:
            low, high = self._ranges[values]
            size = (high - low) / 255
            zero = round(-low / size)
        else:
            size, zero = 1 / _LIMIT, 128
            row_scales = self.add("ReduceMax", self.add("Abs", values), axes=[-1])
            row_scales = self.add("Max", row_scales, self.constant(np.float32(_TINY)))
            values = self.add("Mul", values, self.add("Reciprocal", row_scales))
        step, zero_point = self.constant(np.float32(size)), self.constant(np.uint8(zero))
        return _Rounded(
            self.add("QuantizeLinear", values, step, zero_point), step, zero_point, row_scales
        )

    def multiply(self, layer: _Linear) -> None:
        """Add a linear layer."""
        values, name, bias, output = layer
        if values not in self._rounded:
            self._rounded[values] = self._round(values)
        rounded, step, zero_point, row_scales = self._rounded[values]
        weight, scales = _to_int8(self.weights[name].T, 0, _WEIGHT_LIMIT)
        stored = self.constant(weight, f"{name}:columns")
        inputs = rounded, stored, step, self.constant(scales[0], f"{name}:scales"), zero_point
        product = partial(self.add, "MatMulIntegerToFloat", *inputs, domain="com.microsoft")
        if not row_scales:
            product("", bias, output=output)
        elif bias:
            self.add("Add", bias, self.add("Mul", product(), row_scales), output=output)
        else:
            self.add("Mul", product(), row_scales, output=output)

    def look_up(self, name: str, ids: str, output: str) -> None:
        """Add a lookup in the embedding table `name`."""
        table, scales = _to_int8(self.weights[name], 1, _LIMIT)
        rows = self.add("Gather", self.constant(table, f"{name}:rows"), ids)
        scale = self.add("Gather", self.constant(scales, f"{name}:scales"), ids)
        self.add("Mul", self.add("Cast", rows, to=onnx.TensorProto.FLOAT), scale, output=output)


def quantize(graph_bytes: bytes, ranges: Ranges) -> bytes:
    """A graph whose linear layers multiply in int8, and whose embeddings are stored in it."""
    graph = _Quantizer(graph_bytes, ranges)
    layers = _linear_layers(graph)
    # The nodes that these replace have no other use, and `finish` drops them.
    for node in graph.model.graph.node:
        if node.output[0] in layers:
            graph.multiply(layers[node.output[0]])
        elif node.op_type == "Gather" and node.input[0] in graph.weights:
            graph.look_up(node.input[0], node.input[1], node.output[0])
        else:
            graph.nodes.append(node)
    return graph.finish()


def halve_weights(graph_bytes: bytes) -> bytes:
    """Store weights in fp16. ONNX Runtime widens them once, when it loads the graph."""
    graph = _Rewriter(graph_bytes)
    graph.weights = {name: one for name, one in graph.weights.items() if ":" not in name}  # scales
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
