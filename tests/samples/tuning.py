"""Tuning records with invented costs."""

import base64
import json

TARGET = "llvm -mcpu=znver3"


def conv_args(channels=16, size=28, kernel=3, stride=1, outputs=None, batch=1):
    data = ["TENSOR", [batch, channels, size, size], "float32"]
    weights = ["TENSOR", [outputs or channels, channels, kernel, kernel], "float32"]
    return [data, weights, [stride, stride], [kernel // 2] * 4, [1, 1], "float32"]


def record(cost=0.001, *, error=0, target=TARGET, name="conv2d_nchw.x86", args=None, at=1.9e9, more=None, **conv):
    """An AutoTVM 0.2 line; `conv` goes to `conv_args`."""
    line = {
        "input": [target, name, args or conv_args(**conv), {}],
        "config": {"index": 7, "code_hash": None, "entity": [["tile_ow", "sp", [-1, 4]]]},
        "result": [cost if isinstance(cost, list) else [cost], error, 1.5, at],
        "version": 0.2,
        "tvm_version": "0.12.0",
    }
    return json.dumps(line | (more or {})) + "\n"


def old_record(cost=0.001, *, target=TARGET, **conv):
    """The same task as `record`, as layout 0.1 wrote it."""
    data, weights, strides, padding, *_ = conv_args(**conv)
    args = [data, weights, strides, padding[:2], "NCHW", "float32"]
    restated = ["conv2d", [*data[1], "float32"], [*weights[1], "float32"], *args[2:]]
    config = {"i": 7, "c": None, "e": [["tile_ow", "sp", [7, 4]]], "t": "direct"}
    task = [target, "topi_nn_conv2d", args, {}, restated, config]
    return json.dumps({"i": task, "r": [[cost], 0, 1.5, 1.9e9], "v": 0.1}) + "\n"


def log(costs, **options):
    """One record for each of {channels: cost}."""
    return "".join(record(cost, channels=channels, **options) for channels, cost in costs.items())


def ansor_record(cost=0.002, *, key=("gemm", 64, 64, 32), error=0, version="v0.6"):
    task = [json.dumps(key), TARGET, [8, 32, 64, 0, 0, 0, 0, 0], "", 2, []][: 2 if version == "v0.2" else 6]
    state = [[], [["SP", 2, 0, 64, [4, 2], 1]]]
    return json.dumps({"i": [task, state], "r": [[cost], error, 2.5, 1900000000], "v": version}) + "\n"


def meta_record(index=0, costs=(0.003,), target=None):
    trace = [[["GetBlock", [], ["gemm", "main"], ["b0"]]], []]
    return json.dumps([index, [trace, costs, target or {"kind": "llvm"}, [["TENSOR", "float32", [4, 4]]]]]) + "\n"


def meta_workload(structural_hash, root="root"):
    graph = json.dumps({root: 0, "nodes": []}).encode()
    return (
        json.dumps([str(structural_hash), base64.b64encode(len(graph).to_bytes(8, "little") + graph).decode()]) + "\n"
    )


SAMPLES = {
    "autotvm": {"cpu.log": (log({16: 0.001, 32: 0.004}) + record(1e9, error=4) + old_record(channels=8)).encode()},
    "ansor": {"gemm.json": (ansor_record() + ansor_record(1e10, error=2) + ansor_record(0.001)).encode()},
    "meta-schedule": {
        "database_tuning_record.json": (meta_record() + meta_record(1, [0.002, 0.004])).encode(),
        "database_workload.json": (meta_workload(11) + meta_workload(2**63 + 5)).encode(),
    },
}
