import re

import numpy as np
import pytest
from samples.tflite_openvino import MACS, openvino, tflite
from samples.weights import LFS_POINTER, matrix
from support.reading import read_files

from zooaudit.graphs.rows import Fault, Model, Op
from zooaudit.operators import workloads

NET = openvino()


def edited(old, new):
    assert old.encode() in NET["net.xml"]
    return {**NET, "net.xml": NET["net.xml"].replace(old.encode(), new.encode(), 1)}


@pytest.mark.parametrize(
    ("files", "layout", "parameters"), [({"net": tflite()}, "NHWC", 108 + 4 + 36 + 320), (NET, "NCHW", 108 + 36 + 320)]
)
def test_kinds_macs_and_workloads(files, layout, parameters):
    result = read_files(files)
    assert (result[Model][0].parameters, result[Model][0].macs, result[Fault]) == (parameters, MACS, [])
    conv = workloads.convolution((1, 3, 8, 8), (4, 3, 3, 3), (2, 2), (0, 0, 1, 1), (1, 1), layout=layout)
    depthwise = workloads.convolution((1, 4, 4, 4), (4, 1, 3, 3), (1, 1), (1, 1, 1, 1), (1, 1), 4, layout=layout)
    assert [(op.op_kind, op.output_shapes[0][0], op.workload_id) for op in result[Op] if op.macs] == [
        ("conv", 1, conv.workload_id),
        ("depthwise_conv", 1, depthwise.workload_id),
        ("dense", 1, workloads.dense(1, 64, 5).workload_id),
    ]


def test_an_open_batch():
    lite, ir = {"net": tflite(open_batch=True)}, openvino(batch=-1)
    assert [read_files(files)[Model][0].macs for files in (lite, ir)] == [MACS, None]
    assert "input_shapes" in read_files(ir)[Model][0].unknown_reason
    for files, shape in ((lite, [3, 8, 8, 3]), (ir, [3, 3, 8, 8])):
        assert read_files(files, input_shapes={"image": shape})[Model][0].macs == 3 * MACS


def test_an_operator_that_cannot_be_counted_leaves_the_macs_unknown():
    for files in ({"net": tflite(last_code={0: ("b", 32), 1: "Mine"})}, edited('"MatMul"', '"Einsum"')):
        assert read_files(files)[Model][0].macs is None


REFUSED = {
    "no custom operator Mine": {"net": tflite(last_code={0: ("b", 32), 1: "Mine"})},
    "no operator BUILTIN_999": {"net": tflite(last_code={0: ("b", 127), 3: ("i", 999)})},
    "FULLY_CONNECTED has version 99": {"net": tflite(last_code={0: ("b", 9), 2: ("i", 99)})},
    "dense/kernel has 640 bytes": {"net": tflite(dense=matrix(0, (5, 64), "float16"))},
    "the .bin beside it is missing": {"net.xml": NET["net.xml"]},
    "before the end of the constant dense": {**NET, "net.bin": NET["net.bin"][:-1]},
    "no operator Mine": edited('"MatMul"', '"Mine"'),
    "opset1 has no operator Gelu": edited('"MatMul"', '"Gelu"'),
    "no edge leads to input 0 of conv": edited('<edge from-layer="0" from-port="0" to-layer="3" to-port="0"/>', ""),
    "depends on its own output": edited('from-layer="0" from-port="0"', 'from-layer="4" from-port="2"'),
}


def test_weights_that_are_a_pointer_are_not_judged():
    faults = read_files({**NET, "net.bin": LFS_POINTER})[Fault]
    assert [(fault.code, fault.refused) for fault in faults] == [("unjudged_op", False)]


@pytest.mark.parametrize("cause", REFUSED)
def test_what_the_runtime_refuses(cause):
    assert [cause in fault.message for fault in read_files(REFUSED[cause])[Fault] if fault.refused] == [True]


@pytest.mark.parametrize(
    ("files", "cause", "line"),
    [
        ({"net": tflite()[:-200]}, "it was cut", None),
        ({**NET, "net.xml": NET["net.xml"][:-20]}, "the XML ends early", 24),
        (edited("<dim>8</dim>", "<dim>8,5</dim>"), "/layers/0/outputs/0/dims/2", 4),
        (edited('from-layer="0"', 'from-layer="77"'), "port 0 of layer 77", 16),
        (edited('version="11"', 'version="7"'), "IR version 7", None),
    ],
)
def test_a_damaged_file_is_rejected_with_its_place(files, cause, line):
    result = read_files(files)
    assert (result.status, result.problems[-1].line) == ("rejected", line)
    assert cause in result.problems[-1].message


def test_they_are_judged_and_compared_like_other_graphs(zoo):
    def put(folder, lite, ir):
        zoo.put_all({"net.tflite": lite, **ir}, f"{folder}/")

    for folder in ("edited", "retrained", "wiped", "custom"):
        put(folder, tflite(), NET)
    checks = ["model_drift", "model_refused", "weights_wiped"]
    zoo.audit(only=checks, mail=False)
    assert zoo.rows("SELECT DISTINCT framework, loads FROM models ORDER BY 1") == [("openvino", True), ("tflite", True)]
    assert zoo.column("SELECT DISTINCT inputs ->> '$[0].dtype' FROM models") == ["float32"]

    put("edited", tflite(activation=1), edited('transpose_a="false"', 'transpose_a="true"'))
    put("retrained", tflite(seed=1), openvino(seed=1))
    put("wiped", tflite(dense=np.zeros((5, 64), "float32")), openvino(dense=np.zeros((5, 64), "float32")))
    put("custom", REFUSED["no custom operator Mine"]["net"], REFUSED["no operator Mine"])
    zoo.audit(only=checks, mail=False)
    found = zoo.rows(
        "SELECT parse_dirname(path), check_name, severity, count(*) FROM findings GROUP BY ALL ORDER BY ALL"
    )
    assert found == [
        ("custom", "model_drift", "warning", 2),
        ("custom", "model_refused", "error", 2),
        ("edited", "model_drift", "warning", 2),
        ("retrained", "model_drift", "note", 2),
        ("wiped", "model_drift", "note", 2),
        ("wiped", "weights_wiped", "warning", 2),
    ]
    edits = " ".join(zoo.column("SELECT message FROM findings WHERE path LIKE 'edited/%' ORDER BY path"))
    assert re.search("fused_activation_function.*transpose_a", edits)
