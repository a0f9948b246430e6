"""Takes a network and gives it as an MXNet, ncnn or ONNX file without weights; and an ncnn operator catalog."""

import json
import math
from collections import Counter
from collections.abc import Collection
from typing import Any

from zooaudit.demo.networks import Layer, Network

NCNN_TYPES = {
    "input": "Input",
    "conv": "Convolution",
    "max_pool": "Pooling",
    "mean": "Pooling",
    "add": "BinaryOp",
    "concat": "Concat",
    "dropout": "Dropout",
    "dense": "InnerProduct",
    "softmax": "Softmax",
}
Parameters = dict[int, tuple[str, float]]
"""The name and default of each id."""
_CONVOLUTION: Parameters = {0: ("num_output", 0), 1: ("kernel_w", 0), 2: ("dilation_w", 1), 3: ("stride_w", 1)}
_CONVOLUTION |= {4: ("pad_left", 0), 5: ("bias_term", 0), 6: ("weight_data_size", 0), 9: ("activation_type", 0)}
NCNN_PARAMETERS: dict[str, Parameters] = {
    "BinaryOp": {0: ("op_type", 0)},
    "Concat": {0: ("axis", 0)},
    "Convolution": _CONVOLUTION,
    "ConvolutionDepthWise": _CONVOLUTION | {7: ("group", 1)},
    "Dropout": {0: ("scale", 1.0)},
    "InnerProduct": {0: ("num_output", 0), 1: ("bias_term", 0), 2: ("weight_data_size", 0)},
    "Input": {0: ("w", 0), 1: ("h", 0), 2: ("c", 0)},
    "Pooling": {0: ("pooling_type", 0), 1: ("kernel_w", 0), 2: ("stride_w", 1), 3: ("pad_left", 0)}
    | {4: ("global_pooling", 0), 5: ("pad_mode", 0)},
    "ReLU": {0: ("slope", 0.0)},
    "Softmax": {0: ("axis", 0)},
    "Split": {},
}


def mxnet_symbol(net: Network) -> str:
    nodes: list[dict[str, Any]] = []
    outputs: dict[str, int] = {}

    def node(op: str, name: str, inputs: list[int], weights: Collection[str] = (), **attrs: object) -> int:
        inputs = inputs + [node("null", f"{name}_{weight}", []) for weight in weights]
        stated = {"attrs": {key: str(value) for key, value in attrs.items()}} if attrs else {}
        nodes.append({"op": op, "name": name, **stated, "inputs": [[index, 0, 0] for index in inputs]})
        return len(nodes) - 1

    for layer in net.layers:
        name, inputs = layer.name, [outputs[each.name] for each in layer.inputs]
        window = {key: (getattr(layer, key),) * 2 for key in ("kernel", "stride", "pad")}
        match layer.kind:
            case "input":
                last = node("null", name, [])
            case "conv":
                sizes = {"num_filter": layer.channels, "num_group": layer.groups, "no_bias": layer.norm}
                last = node("Convolution", name, inputs, ["weight", "bias"][: 2 - layer.norm], **window, **sizes)
            case "max_pool":
                last = node("Pooling", name, inputs, **window, pool_type="max")
            case "mean":
                pooled = node("Pooling", name, inputs, kernel=(1, 1), global_pool=True, pool_type="avg")
                last = node("Flatten", f"{name}_flat", [pooled])
            case "concat":
                last = node("Concat", name, inputs, dim=1, num_args=2)
            case "dense":
                last = node("FullyConnected", name, inputs, ["weight", "bias"], num_hidden=layer.channels)
            case kind:
                last = node({"add": "elemwise_add", "dropout": "Dropout", "softmax": "softmax"}[kind], name, inputs)
        if layer.norm:
            weights = ["gamma", "beta", "moving_mean", "moving_var"]
            last = node("BatchNorm", f"{name}_norm", [last], weights, fix_gamma=False)
        outputs[name] = node("Activation", f"{name}_relu", [last], act_type="relu") if layer.relu else last
    variables = [index for index, each in enumerate(nodes) if each["op"] == "null"]
    heads, version = [[len(nodes) - 1, 0, 0]], {"mxnet_version": ["int", 10901]}
    return json.dumps({"nodes": nodes, "arg_nodes": variables, "heads": heads, "attrs": version}, indent=2)


def ncnn_param(net: Network) -> str:
    """With batch norms folded into their convolutions, as ncnnoptimize leaves them."""
    uses = Counter(each.name for layer in net.layers for each in layer.inputs)
    rows: list[tuple[str, str, list[str], list[str], dict[int, int]]] = []
    unused: dict[str, list[str]] = {}  # in ncnn a blob feeds one layer, so a Split makes one for each
    for layer in net.layers:
        name, inputs = layer.name, [unused[each.name].pop() for each in layer.inputs]
        op_type = "ConvolutionDepthWise" if layer.groups > 1 else NCNN_TYPES[layer.kind]
        rows.append((op_type, name, inputs, [name], _ncnn_parameters(layer)))
        if layer.relu and layer.kind != "conv":
            rows.append(("ReLU", f"{name}_relu", [name], [f"{name}_relu"], {}))
        if uses[name] > 1:
            rows.append(("Split", f"{name}_split", rows[-1][3], [f"{name}_{n}" for n in range(uses[name])], {}))
        unused[name] = list(rows[-1][3])
    lines = ["7767517", f"{len(rows)} {sum(len(row[3]) for row in rows)}"]
    for op_type, name, inputs, outputs, parameters in rows:
        words = [len(inputs), len(outputs), *inputs, *outputs, *(f"{key}={value}" for key, value in parameters.items())]
        lines.append(f"{op_type:<24} {name:<24} {' '.join(map(str, words))}")
    return "\n".join(lines) + "\n"


def _ncnn_parameters(layer: Layer) -> dict[int, int]:
    match layer.kind:
        case "input":
            return {0: layer.size, 1: layer.size, 2: layer.channels}
        case "conv":
            sizes = {0: layer.channels, 1: layer.kernel, 3: layer.stride, 4: layer.pad, 5: 1}
            groups = {7: layer.groups} if layer.groups > 1 else {}
            return sizes | {6: math.prod(layer.weights)} | groups | {9: int(layer.relu)}
        case "max_pool":
            return {0: 0, 1: layer.kernel, 2: layer.stride, 3: layer.pad, 5: 1}
        case "mean":
            return {0: 1, 4: 1}
        case "dense":
            return {0: layer.channels, 1: 1, 2: math.prod(layer.weights)}
    return {}


def ncnn_catalog(without: Collection[str] = ()) -> str:
    """The layers of a build that was trimmed to what these networks need."""
    catalog = {
        op_type: {
            **{
                str(key): {"paramId": str(key), "paramPhase": name, "defaultValue": default}
                for key, (name, default) in sorted(parameters.items())
            },
            "weightOrder": {"weight": [1], "bias": [1]} if ("bias_term", 0) in parameters.values() else {},
        }
        for op_type, parameters in NCNN_PARAMETERS.items()
        if op_type not in without
    }
    return json.dumps(catalog, indent=2)


def onnx_model(net: Network) -> bytes:
    """With batch norms folded. Each weight is a sparse tensor of zeros, which states its shape and takes no room."""
    from onnx import TensorProto, helper

    nodes: list[Any] = []
    weights: list[Any] = []
    outputs: dict[str, str] = {}

    def node(op_type: str, name: str, inputs: list[str], **attrs: Any) -> str:
        nodes.append(helper.make_node(op_type, inputs, [name], name, **attrs))
        return name

    def weight(name: str, shape: tuple[int, ...]) -> str:
        values = helper.make_tensor(name, TensorProto.FLOAT, [0], [])
        weights.append(helper.make_sparse_tensor(values, helper.make_tensor("", TensorProto.INT64, [0], []), shape))
        return name

    for layer in net.layers:
        name, inputs = layer.name, [outputs[each.name] for each in layer.inputs]
        window = {"kernel_shape": [layer.kernel] * 2, "strides": [layer.stride] * 2, "pads": [layer.pad] * 4}
        if layer.macs:
            inputs += [weight(f"{name}_weight", layer.weights), weight(f"{name}_bias", (layer.channels,))]
        match layer.kind:
            case "input":
                last = name
            case "conv":
                last = node("Conv", name, inputs, **window, group=layer.groups)
            case "max_pool":
                last = node("MaxPool", name, inputs, **window)
            case "mean":
                last = node("Flatten", f"{name}_flat", [node("GlobalAveragePool", name, inputs)])
            case "concat":
                last = node("Concat", name, inputs, axis=1)
            case "dense":
                last = node("Gemm", name, inputs, transB=1)
            case kind:
                last = node(kind.capitalize(), name, inputs)
        outputs[name] = node("Relu", f"{name}_relu", [last]) if layer.relu else last
    data, result = net.layers[0], net.last
    graph = helper.make_graph(
        nodes,
        net.name,
        [helper.make_tensor_value_info(data.name, TensorProto.FLOAT, [1, data.channels, data.size, data.size])],
        [helper.make_tensor_value_info(result.name, TensorProto.FLOAT, [1, result.channels])],
        sparse_initializer=weights,
    )
    opsets = [helper.make_opsetid("", 17)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8, producer_name="zooaudit demo (simulated)")
    return bytes(model.SerializeToString())
