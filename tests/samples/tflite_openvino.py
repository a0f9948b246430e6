"""One small network with invented weights, as TFLite and as OpenVINO IR: a 3x3 convolution of stride 2 from 3 to 4
channels on 8x8, a 3x3 depthwise one, and a dense layer from 64 to 5."""

import numpy as np
from support.flatbuffer import flatbuffer

from samples.weights import matrix

MACS = 4 * 4 * 4 * 3 * 9 + 4 * 4 * 4 * 9 + 64 * 5


def tflite(seed=0, activation=0, last_code=None, open_batch=False, dense=None):
    """`last_code` is the table of the dense layer's operator code."""
    buffers, tensors = [{}], []

    def value(name, *shape):
        signature = {7: ("i", [-1, *shape[1:]])} if open_batch else {}
        tensors.append({0: ("i", list(shape)), 3: name, **signature})
        return len(tensors) - 1

    def constant(name, values):
        buffers.append({0: values.tobytes()})
        kind = 2 if values.dtype == "int32" else 0
        tensors.append({0: ("i", list(values.shape)), 1: ("b", kind), 2: ("I", len(buffers) - 1), 3: name})
        return len(tensors) - 1

    def operator(code, inputs, output, kind=0, options=None):
        described = {3: ("B", kind), 4: options} if kind else {}
        return {0: ("I", code), 1: ("i", inputs), 2: ("i", [output]), **described}

    image, first, second = value("image", 1, 8, 8, 3), value("conv", 1, 4, 4, 4), value("depthwise", 1, 4, 4, 4)
    flat, scores = value("flat", 1, 64), value("scores", 1, 5)
    kernel, bias = constant("conv/kernel", matrix(seed, (4, 3, 3, 3))), constant("conv/bias", matrix(1, 4))
    filters, shape = constant("depthwise/kernel", matrix(2, (1, 3, 3, 4))), constant("shape", np.int32([-1, 64]))
    weights = constant("dense/kernel", matrix(3, (5, 64)) if dense is None else dense)
    operators = [
        operator(0, [image, kernel, bias], first, 1, {1: ("i", 2), 2: ("i", 2), 3: ("b", activation)}),
        operator(1, [first, filters, bias], second, 2, {1: ("i", 1), 2: ("i", 1), 3: ("i", 1)}),
        operator(2, [second, shape], flat),
        operator(3, [flat, weights, -1], scores, 8, {}),
    ]
    codes = [{0: ("b", 3)}, {0: ("b", 4), 3: ("i", 4)}, {0: ("b", 22)}, last_code or {0: ("b", 9)}]
    subgraph = {0: tensors, 1: ("i", [image]), 2: ("i", [scores]), 3: operators}
    return flatbuffer({0: ("I", 3), 1: codes, 2: [subgraph], 3: "made for a test", 4: buffers}, b"TFL3")


def openvino(seed=0, batch=1, dense=None):
    layers, edges, shapes, weights = [], [], [], bytearray()

    def port(number, shape, more=""):
        return f'<port id="{number}"{more}>{"".join(f"<dim>{size}</dim>" for size in shape)}</port>'

    def layer(name, kind, inputs, shape, precision="FP32", /, **data):
        number, attributes = len(layers), " ".join(f'{key}="{value}"' for key, value in data.items())
        ports = "".join(port(slot, shapes[source][1]) for slot, source in enumerate(inputs))
        output = port(len(inputs), shape, f' precision="{precision}" names="{name}"') if shape else ""
        layers.append(
            f'<layer id="{number}" name="{name}" type="{kind}" version="opset1"><data {attributes}/>'
            f"<input>{ports}</input><output>{output}</output></layer>"
        )
        for slot, source in enumerate(inputs):
            start = f'from-layer="{source}" from-port="{shapes[source][0]}"'
            edges.append(f'<edge {start} to-layer="{number}" to-port="{slot}"/>')
        shapes.append((len(inputs), shape))
        return number

    def constant(name, values):
        kind, precision = ("i64", "I64") if values.dtype == "int64" else ("f32", "FP32")
        place = {"shape": ", ".join(map(str, values.shape)), "offset": len(weights), "size": values.nbytes}
        weights.extend(values.tobytes())
        return layer(name, "Const", [], values.shape, precision, element_type=kind, **place)

    window = {"dilations": "1, 1", "pads_begin": "0, 0", "pads_end": "0, 0", "auto_pad": "same_upper"}
    image = layer("image", "Parameter", [], (batch, 3, 8, 8), shape=f"{batch},3,8,8", element_type="f32")
    kernel, filters = constant("kernel", matrix(seed, (4, 3, 3, 3))), constant("filters", matrix(2, (4, 1, 1, 3, 3)))
    first = layer("conv", "Convolution", [image, kernel], (batch, 4, 4, 4), strides="2, 2", **window)
    second = layer("depthwise", "GroupConvolution", [first, filters], (batch, 4, 4, 4), strides="1, 1", **window)
    flat = layer("flat", "Reshape", [second, constant("shape", np.int64([-1, 64]))], (batch, 64), special_zero="false")
    table = constant("dense", matrix(3, (5, 64)) if dense is None else dense)
    scores = layer("scores", "MatMul", [flat, table], (batch, 5), transpose_a="false", transpose_b="true")
    layer("result", "Result", [scores], None)
    lines = ['<?xml version="1.0"?>', '<net name="net" version="11">', "<layers>", *layers, "</layers>", "<edges>"]
    return {"net.xml": "\n".join([*lines, *edges, "</edges>", "</net>\n"]).encode(), "net.bin": bytes(weights)}


SAMPLES = {"tflite": {"net.tflite": tflite()}, "openvino-ir": openvino()}
