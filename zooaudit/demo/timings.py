"""Invented timings for a network on a device, as tuning logs, ONNX Runtime profiles and result tables."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from random import Random
from typing import NamedTuple

from zooaudit.demo.networks import Layer, Network

TRIALS = 4
PROFILED_RUNS = 8


class Device(NamedTuple):
    name: str
    runtime: str
    macs_per_s: float
    elements_per_s: float
    noise: float
    """The scatter of a night's result, as a share."""

    def cost_s(self, layer: Layer) -> float:
        """Arithmetic plus memory traffic; depthwise convolutions use the processor badly."""
        return layer.macs * (4 if layer.groups > 1 else 1) / self.macs_per_s + layer.elements / self.elements_per_s


class Kernel(NamedTuple):
    name: str
    op_type: str
    layer: Layer
    cost_s: float


def tuning_log(target: str, layers: Iterable[Layer], cost_s: Callable[[Layer], float], at: datetime) -> str:
    """An AutoTVM log with a few trials of each distinct convolution, the best of which takes `cost_s`."""
    tasks = {json.dumps(_task(layer)): cost_s(layer) for layer in layers}
    started = at.replace(tzinfo=UTC).timestamp()
    lines: list[str] = []
    for task, best_s in tasks.items():
        random = Random(task)
        for trial in range(TRIALS):
            costs = [round(best_s * (1 + trial * random.uniform(0.1, 0.5)), 9)]
            entity = [["tile_co", "sp", [-1, 2 << trial]], ["tile_ow", "sp", [-1, 7]]]
            record = {
                "input": [target, *json.loads(task), {}],
                "config": {"index": random.randrange(4000), "code_hash": None, "entity": entity},
                "result": [costs, 0, round(random.uniform(1, 3), 3), started + 2 * len(lines)],
                "version": 0.2,
                "tvm_version": "0.12.0",
            }
            lines.append(json.dumps(record) + "\n")
    return "".join(lines)


def _task(layer: Layer) -> tuple[str, list[object]]:
    (of,), name = layer.inputs, "depthwise_conv2d_nchw" if layer.groups > 1 else "conv2d_nchw_spatial_pack"
    tensors = [["TENSOR", shape, "float32"] for shape in ([1, of.channels, of.size, of.size], layer.weights)]
    return f"{name}.arm_cpu", [*tensors, [layer.stride] * 2, [layer.pad] * 4, [1, 1], "float32"]


def kernels(net: Network, device: Device, *, fuses_residuals: bool) -> list[Kernel]:
    """What ONNX Runtime runs. A residual's Add and Relu cost nothing while they are part of the convolution."""
    op_types = {"max_pool": "MaxPool", "mean": "GlobalAveragePool", "dense": "Gemm"}
    found = []
    for layer in net.layers[1:]:
        cost_s = device.cost_s(layer)
        if layer.kind != "add":
            found.append(Kernel(layer.name, op_types.get(layer.kind, layer.kind.capitalize()), layer, cost_s))
        elif not fuses_residuals:
            found += [Kernel(layer.name, "Add", layer, 3 * cost_s), Kernel(f"{layer.name}_relu", "Relu", layer, cost_s)]
    return found


def ort_profile(run: list[Kernel], pace: float, random: Random) -> str:
    """`pace` is how much slower than usual the machine is tonight. The first run warms up."""
    thread = {"pid": 1, "tid": 1, "ph": "X"}
    events, now_us = [], 0
    for number in range(PROFILED_RUNS):
        started_us, factor = now_us, pace * (random.gauss(1, 0.01) if number else 1.6)
        for name, op_type, layer, cost_s in run:
            took_us = max(round(cost_s * 1e6 * factor * random.gauss(1, 0.02)), 1)
            shapes = [{"float": [1, layer.inputs[0].channels, layer.inputs[0].size, layer.inputs[0].size]}]
            args = {"op_name": op_type, "provider": "CPUExecutionProvider", "input_type_shape": shapes}
            events.append({"cat": "Node", "name": f"{name}_kernel_time", "ts": now_us, "dur": took_us, "args": args})
            now_us += took_us + 1
        events.append({"cat": "Session", "name": "model_run", "ts": started_us, "dur": now_us - started_us, "args": {}})
        now_us += 50
    return "[\n" + ",\n".join(json.dumps(event | thread) for event in events) + "\n]\n"


def results(rows: Sequence[tuple[str, float, Mapping[str, object]]]) -> str:
    """A CSV file. Each row is a model, its latency in seconds, and further columns."""
    lines = [["model", "metric", "value", "unit", *rows[0][2]]]
    lines += [[model, "latency", f"{s * 1e3:.3f}", "ms", *map(str, more.values())] for model, s, more in rows]
    return "".join(",".join(line) + "\n" for line in lines)


def evaluation(model: str, device: str, by_precision: Mapping[str, tuple[float, float]]) -> str:
    """Accuracies and latencies in a YAML layout that needs a `[[results]]` block."""
    text = f"# Simulated\nevaluated:\n  {model}:\n"
    for precision, (accuracy, latency_s) in by_precision.items():
        text += f"    {precision}:\n      {device}: {{right: {accuracy}, took: {{p50: {latency_s * 1e6:.1f}}}}}\n"
    return text
