"""Turns an ONNX graph's products with fixed weights into 8-bit ones.

onnxruntime's own quantizer takes one scale for a whole batch, so a text's vector would depend on
its neighbours. Here each token has its own scale, which is also more exact.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, helper, numpy_helper

# Seven bits: AVX2 adds two products in 16 bits, which eight would overflow.
_LARGEST_WEIGHT = 63
_CONSTANTS = {
    "q.step": np.float32(1 / 127),
    "q.zero": np.uint8(128),
    "q.floor": np.float32(1e-9),
}


def quantize_products(model: ModelProto) -> ModelProto:
    graph = model.graph
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    added: dict[str, Any] = dict(_CONSTANTS)
    nodes: list[NodeProto] = []
    rounded = set()
    for node in graph.node:
        weights = tensors.get(node.input[1]) if node.op_type == "MatMul" else None
        if weights is None or len(weights.dims) != 2:
            nodes.append(node)
            continue
        tokens = node.input[0]
        if tokens not in rounded:  # Queries, keys and values read the same tokens.
            rounded.add(tokens)
            nodes += _rounding(tokens)
        matrix = numpy_helper.to_array(weights)
        steps = np.maximum(np.abs(matrix).max(axis=0), 1e-9) / _LARGEST_WEIGHT
        added[f"{weights.name}.whole"] = np.rint(matrix / steps).astype(np.int8)
        added[f"{weights.name}.steps"] = steps.astype(np.float32)
        nodes += _product(tokens, weights.name, node.output[0])
    used = {name for node in nodes for name in node.input}
    kept = [tensor for name, tensor in tensors.items() if name in used]
    kept += [numpy_helper.from_array(np.asarray(value), name) for name, value in added.items()]
    model.graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, kept))
    if all(opset.domain != "com.microsoft" for opset in model.opset_import):
        model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return model


def _rounding(tokens: str) -> Iterator[NodeProto]:
    node = helper.make_node
    yield node("Abs", [tokens], [f"{tokens}.sizes"])
    yield node("ReduceMax", [f"{tokens}.sizes"], [f"{tokens}.largest"], axes=[-1])
    yield node("Max", [f"{tokens}.largest", "q.floor"], [f"{tokens}.scale"])
    yield node("Div", [tokens, f"{tokens}.scale"], [f"{tokens}.unit"])
    yield node("QuantizeLinear", [f"{tokens}.unit", "q.step", "q.zero"], [f"{tokens}.whole"])


def _product(tokens: str, weights: str, output: str) -> Iterator[NodeProto]:
    factors = [f"{tokens}.whole", f"{weights}.whole", "q.step", f"{weights}.steps", "q.zero"]
    yield helper.make_node(
        "MatMulIntegerToFloat", factors, [f"{output}.unit"], domain="com.microsoft"
    )
    yield helper.make_node("Mul", [f"{output}.unit", f"{tokens}.scale"], [output])
