"""One small network, invented for the tests, as an MXNet symbol and as an ONNX model, and helpers to build others."""

import json

import numpy as np
from onnx import TensorProto, helper, numpy_helper


def node(op, name, *inputs, **attrs):
    """An input is a node index, or a pair of that and an output index."""
    entries = [[*entry, 0] if isinstance(entry, tuple) else [entry, 0, 0] for entry in inputs]
    written = {"attrs": {key: str(value) for key, value in attrs.items()}} if attrs else {}
    return {"op": op, "name": name, **written, "inputs": entries}


def variable(name, shape=None):
    return node("null", name, **({"__shape__": shape} if shape else {}))


def symbol(*nodes, version=10901):
    return {
        "nodes": list(nodes),
        "arg_nodes": [index for index, each in enumerate(nodes) if each["op"] == "null"],
        "heads": [[len(nodes) - 1, 0, 0]],
        "attrs": {"mxnet_version": ["int", version]},
    }


def small_symbol(shape=(1, 3, 8, 8)):
    return symbol(
        variable("data", shape),
        variable("conv_weight"),
        variable("conv_bias"),
        node("Convolution", "conv", 0, 1, 2, kernel=(3, 3), num_filter=4, pad=(1, 1), stride=(2, 2)),
        node("Activation", "relu", 3, act_type="relu"),
        variable("fc_weight"),
        variable("fc_bias"),
        node("FullyConnected", "fc", 4, 5, 6, num_hidden=5),
        variable("softmax_label"),
        node("SoftmaxOutput", "softmax", 7, 8),
    )


def onnx_model(nodes, inputs, weights=None, opset=17, data_type=TensorProto.FLOAT, **more):
    """`inputs` gives shapes by name, and `weights` arrays, or the shapes of arrays of ones."""
    arrays = {name: np.ones(it, "float32") if isinstance(it, tuple) else it for name, it in (weights or {}).items()}
    graph = helper.make_graph(
        nodes,
        "example",
        [helper.make_tensor_value_info(name, data_type, shape) for name, shape in inputs.items()],
        [helper.make_empty_tensor_value_info(nodes[-1].output[0])],
        [numpy_helper.from_array(array, name) for name, array in arrays.items()],
    )
    opsets = [
        helper.make_opsetid("", opset),
        *(helper.make_opsetid(name, 1) for name in {n.domain for n in nodes} if name),
    ]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8, producer_name="example", **more)


def small_onnx(shape=(1, 3, 8, 8)):
    nodes = [
        helper.make_node("Conv", ["data", "w", "b"], ["conv"], pads=[1, 1, 1, 1], strides=[2, 2]),
        helper.make_node("Relu", ["conv"], ["relu"]),
        helper.make_node("Reshape", ["relu", "flat"], ["rows"]),
        helper.make_node("Gemm", ["rows", "fc_w", "fc_b"], ["fc"], transB=1),
    ]
    weights = {"w": (4, 3, 3, 3), "b": (4,), "flat": np.array([0, -1]), "fc_w": (5, 64), "fc_b": (5,)}
    return onnx_model(nodes, {"data": shape}, weights)


SAMPLES = {
    "mxnet-symbol": {"small-symbol.json": json.dumps(small_symbol(), indent=2).encode()},
    "onnx": {"small.onnx": small_onnx().SerializeToString()},
}
