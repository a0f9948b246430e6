"""Invented networks as plain lists of layers, which tests edit and then write as MXNet or ncnn files."""

import json
from collections import Counter
from dataclasses import dataclass, field, replace

MXNET = {"conv": "Convolution", "relu": "relu", "sigmoid": "sigmoid", "tanh": "tanh", "add": "elemwise_add"}
NCNN = {"conv": "Convolution", "relu": "ReLU", "sigmoid": "Sigmoid", "tanh": "TanH", "add": "BinaryOp"}


@dataclass
class Layer:
    name: str
    kind: str
    inputs: list[str] = field(default_factory=list)
    kernel: int = 3


def chain(*kinds):
    """An input `data`, then layers `l1`, `l2` and so on; a number stands for a convolution with that kernel."""
    layers = [Layer("data", "input")]
    for number, kind in enumerate(kinds, 1):
        conv = isinstance(kind, int)
        layers.append(Layer(f"l{number}", "conv" if conv else kind, [layers[-1].name], kind if conv else 3))
    return layers


def random_network(rng, size):
    """Few kinds of layer, so that many nodes and whole branches look alike; everything reaches the one output."""
    layers = [Layer("data", "input")]
    for number in range(size):
        kind = rng.choice(["conv", "conv", "relu", "sigmoid", "add"])
        recent = [layer.name for layer in layers[-rng.choice([1, 1, 4]) :]]
        inputs = [rng.choice(recent)] + [rng.choice(layers).name] * (kind == "add")
        layers.append(Layer(f"n{number}", kind, inputs, rng.choice([1, 3])))
    end, *loose = reversed(_ends(layers))
    for name in loose:
        layers.append(Layer(f"join_{name}", "add", [end, name]))
        end = layers[-1].name
    return [*layers, Layer("last", "relu", [end])]


def disguised(layers, rng):
    """Every layer renamed, in another topological order."""
    names = {layer.name: f"x{number}" for number, layer in enumerate(rng.sample(layers, len(layers)))}
    done, waiting = {}, list(layers)
    while waiting:
        layer = rng.choice([layer for layer in waiting if all(name in done for name in layer.inputs)])
        waiting.remove(layer)
        done[layer.name] = replace(layer, name=names[layer.name], inputs=[names[name] for name in layer.inputs])
    return list(done.values())


def mxnet(layers, channels=16, size=28, indent=None):
    """With no `size`, the file does not state the shape of its input."""
    nodes, at = [], {}
    for layer in layers:
        inputs = [[at[name], 0, 0] for name in layer.inputs]
        attrs = {"__shape__": f"(1, {channels}, {size}, {size})"} if layer.kind == "input" and size else {}
        if layer.kind == "conv":
            inputs.append([len(nodes), 0, 0])
            nodes.append({"op": "null", "name": f"{layer.name}_weight", "inputs": []})
            kernel, pad = str((layer.kernel,) * 2), str((layer.kernel // 2,) * 2)
            attrs = {"kernel": kernel, "pad": pad, "num_filter": str(channels), "no_bias": "True"}
        at[layer.name] = len(nodes)
        nodes.append({"op": MXNET.get(layer.kind, "null"), "name": layer.name, "attrs": attrs, "inputs": inputs})
    graph = {
        "nodes": nodes,
        "arg_nodes": [index for index, node in enumerate(nodes) if node["op"] == "null"],
        "heads": [[at[name], 0, 0] for name in _ends(layers)],
        "attrs": {"mxnet_version": ["int", 10901]},
    }
    return json.dumps(graph, indent=indent)


def ncnn(layers, channels=16, size=28):
    """A blob with several readers goes through a Split, as ncnn wants it."""
    readers, handed, lines = Counter(name for layer in layers for name in layer.inputs), {}, []
    for layer in layers:
        inputs, k = [handed[name].pop() for name in layer.inputs], layer.kernel
        parameters = {
            "input": f"0={size} 1={size} 2={channels}",
            "conv": f"0={channels} 1={k} 4={k // 2} 6={channels * channels * k * k}",
        }.get(layer.kind, "")
        op_type = NCNN.get(layer.kind, "Input")
        lines.append(f"{op_type} {layer.name} {len(inputs)} 1 {' '.join([*inputs, layer.name])} {parameters}")
        handed[layer.name] = [layer.name]
        if (count := readers[layer.name]) > 1:
            handed[layer.name] = [f"{layer.name}_{port}" for port in range(count)]
            lines.append(f"Split split_{layer.name} 1 {count} {layer.name} {' '.join(handed[layer.name])}")
    return "\n".join(["7767517", f"{len(lines)} {sum(int(line.split()[3]) for line in lines)}", *lines, ""])


def _ends(layers):
    read = {name for layer in layers for name in layer.inputs}
    return [layer.name for layer in layers if layer.name not in read]
