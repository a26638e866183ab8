"""Replacing the linear layers of an exported graph by int8 matrix products.

Weights have one scale for each output channel, and activations one for each token. A few tokens have
activations a thousand times the others', so one scale for a whole batch would round the rest to nothing.
Before rounding, weights and activations get the same rotation, which leaves their product as it was and
spreads an outlier over its block of channels.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, BinaryIO

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from scipy.linalg import hadamard

from ctg_lib.decoding.int8.export import ROWS_AT_ONCE, Linear
from ctg_lib.decoding.int8.runner import WEIGHTS

# AVX2 adds two products in 16 bits, with the activations shifted to start at 0: 2 × 180 × 90 just fits.
LEVELS = 90
_BLOCK = 64
_ALIGNMENT = 65_536  # so that every system can map a weight from the file


@cache
def _rotation(size: int) -> np.ndarray:
    return (hadamard(size) / math.sqrt(size)).astype(np.float32)


def quantize_weights(weights: Sequence[torch.Tensor]) -> tuple[np.ndarray, np.ndarray]:
    """The int8 codes, (inputs, outputs), and the scales of several layers' weights, set side by side."""
    width = weights[0].shape[1]
    rotation = torch.from_numpy(_rotation(math.gcd(width, _BLOCK)))
    codes, scales = torch.empty(width, sum(map(len, weights)), dtype=torch.int8), list[torch.Tensor]()
    for rows in (rows for weight in weights for rows in weight.split(ROWS_AT_ONCE)):
        rotated = (rows.float().reshape(-1, len(rotation)) @ rotation).view(-1, width)
        scale, start = rotated.abs().amax(dim=1).clamp(min=1e-12) / LEVELS, sum(map(len, scales))
        codes[:, start : start + len(rows)] = rotated.div_(scale[:, None]).round_().to(torch.int8).T
        scales.append(scale)
    return codes.numpy(), torch.cat(scales).numpy()


class _GraphBuilder:
    """Collects the nodes of the new graph, and writes each large weight to the file as it comes."""

    def __init__(self, graph: onnx.GraphProto, file: BinaryIO) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self._graph, self._file = graph, file

    def op(self, kind: str, *inputs: Any, outputs: Sequence[str] = (), **attributes: Any) -> str:
        """Add a node, and return the name of its output. An input that is not a name is a constant."""
        names = [own if isinstance(own, str) else self._constant(np.asarray(own)) for own in inputs]
        self.nodes.append(helper.make_node(kind, names, outputs or [f"int8_{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant_{len(self._graph.initializer)}"
        if array.dtype != np.int8:
            self._graph.initializer.append(numpy_helper.from_array(array, name))
            return name
        offset = self._file.seek(-self._file.tell() % _ALIGNMENT, 1)
        self._file.write(array.data)
        tensor = self._graph.initializer.add(name=name, dims=array.shape, data_type=onnx.TensorProto.INT8)
        tensor.data_location = onnx.TensorProto.EXTERNAL
        for key, value in {"location": WEIGHTS, "offset": offset, "length": array.nbytes}.items():
            tensor.external_data.add(key=key, value=str(value))
        return name

    def int8_product(self, x: str, rank: int, layers: Sequence[Linear], outputs: Sequence[str]) -> None:
        """Add the nodes for layers that read the same input `x`, as one product."""
        op, (weights, biases) = self.op, zip(*(layer.tensors() for layer in layers), strict=True)
        codes, scales = quantize_weights(weights)
        block, zero = math.gcd(len(codes), _BLOCK), np.uint8(LEVELS)
        x = op("MatMul", op("Reshape", x, [-1, block]), _rotation(block))
        x = op("Reshape", x, [*[1] * (rank - 2), -1, len(codes)])
        largest = op("ReduceMax", op("Abs", x), [-1])
        x = op("QuantizeLinear", op("Div", x, largest), np.float32(1 / LEVELS), zero)
        y = op("MatMulIntegerToFloat", x, codes, largest, scales / LEVELS, zero, domain="com.microsoft")
        if any(bias is not None for bias in biases):
            pairs = zip(layers, biases, strict=True)
            y = op("Add", y, torch.cat([torch.zeros(own.width) if b is None else b for own, b in pairs]))
        if len(layers) == 1:
            op("Identity", y, outputs=outputs)
        else:
            op("Split", y, [layer.width for layer in layers], outputs=outputs, axis=-1)


def quantize(
    model: onnx.ModelProto, linears: Sequence[Linear], file: BinaryIO, advance: Callable[[int], Any]
) -> None:
    """Rewrite the graph in place, and write its weights to `file`. `advance` is told of each layer done."""
    builder, readers = _GraphBuilder(model.graph, file), dict[str, list[onnx.NodeProto]]()
    for node in model.graph.node:
        if node.domain == "ctg":
            readers.setdefault(node.input[0], []).append(node)
    for node in model.graph.node:
        if node.domain != "ctg":
            builder.nodes.append(node)
        elif group := readers.pop(node.input[0], None):
            layers = [linears[helper.get_node_attr_value(own, "number")] for own in group]
            rank = helper.get_node_attr_value(node, "rank")
            builder.int8_product(node.input[0], rank, layers, [own.output[0] for own in group])
            advance(len(group))
    del model.graph.node[:]
    model.graph.node.extend(builder.nodes)
    for node in model.graph.node:
        del node.metadata_props[:]  # the exporter's stack traces, which are most of the file
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
