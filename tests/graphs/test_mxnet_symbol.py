import hashlib
import json
import struct

import pytest
from samples.mxnet_onnx import node, small_symbol, symbol, variable
from support.reading import read

from zooaudit.core.rows import Field
from zooaudit.graphs.rows import Fault, Model, Op
from zooaudit.operators.rows import Workload


def run(graph, **settings):
    result = read(json.dumps(graph, indent=1), **settings)
    assert (result.format, result.status) == ("mxnet-symbol", "ok")
    return result


def single(op, *shapes, version=10901, **attrs):
    """A graph of one operator. An input without a shape is left for the operator to size."""
    inputs = [variable(f"in{index}", shape) for index, shape in enumerate(shapes)]
    return symbol(*inputs, node(op, "only", *range(len(shapes)), **attrs), version=version)


def test_totals_wiring_and_weights_file():
    result = run(small_symbol(), name="a-symbol.json", siblings={"a-0000.params": b"weights"})
    [model] = result[Model]
    assert (model.ops, model.parameters, model.macs) == (4, 108 + 4 + 320 + 5, 64 * 27 + 320)
    assert json.loads(model.inputs) == [{"name": "data", "shape": [1, 3, 8, 8], "dtype": "float32"}]
    assert (model.weights_sha256, model.weights_bytes) == (hashlib.sha256(b"weights").hexdigest(), 7)
    assert [op.producers for op in result[Op]] == [[-1], [0], [1], [2]]


def test_an_unstated_input_needs_the_setting():
    [before] = run(small_symbol(None))[Model]
    [after] = run(small_symbol(None), input_shapes={"data": [2, 3, 8, 8]})[Model]
    assert (before.parameters, before.macs, after.macs, after.inputs) == (None, None, 4096, before.inputs)
    assert before.unknown_reason == "conv needs the shape of the input data: set it in `input_shapes`"


def test_renaming_and_other_spellings_keep_the_structure():
    graph = small_symbol()
    for index, each in enumerate(graph["nodes"]):
        each["name"] = f"n{index}"
    graph["nodes"][3]["attrs"] |= {
        "kernel": "[3L,3L]",
        "dilate": "(1,1)",
        "no_bias": "0",
        "workspace": "9",
        "__a__": "",
    }
    old, new = ([(op.essence, op.producers, op.macs) for op in run(each)[Op]] for each in (small_symbol(), graph))
    assert old == new


def test_the_oldest_layout_implies_running_statistics():
    graph = single("BatchNorm", (1, 6, 2, 2), None, None, lr_mult=2, eps=0.1)
    del graph["attrs"]
    graph["nodes"][-1]["param"] = graph["nodes"][-1].pop("attrs")
    result = run(graph)
    assert (result[Model][0].parameters, result[Op][0].attr_keys) == (24, ["eps"])
    assert Field("(layout)", "0.8") in result[Field]


def test_a_table_is_read_in_index_order_and_a_bad_row_costs_only_the_totals():
    graph = small_symbol()
    rows = [f"| {i}_{each['name']} | | default: {json.dumps(each)} |" for i, each in enumerate(graph.pop("nodes"))]
    rows = [*reversed(rows), f"| misc | | default: {json.dumps(graph)} |"]
    assert read("\n".join(rows))[Model] == run(small_symbol())[Model]
    rows[5] = rows[5][:30]
    damaged = read("\n".join(rows))
    assert [(problem.code, problem.line) for problem in damaged.problems] == [("bad_line", 6)]
    assert (damaged[Model][0].ops, damaged[Model][0].macs) == (3, None)


def test_a_fused_convolution_counts_once_inside_its_wrapper():
    graph = single("_sg_mkldnn_conv", (1, 3, 8, 8), None, quantized="true", with_relu="true")
    graph["nodes"][-1]["subgraphs"] = [single("Convolution", None, None, kernel=(1, 1), num_filter=2, no_bias=True)]
    result = run(graph)
    assert [(op.parent, op.op_kind, op.macs) for op in result[Op]] == [(None, "fused", 0), (0, "conv", 384)]
    assert (result[Model][0].ops, result[Model][0].parameters, result[Op][0].attr_keys) == (1, 6, ["quantized"])
    assert (result[Workload][0].dtype, result[Workload][0].out_dtype) == ("int8", "int32")


def test_a_first_state_takes_the_batch_size_that_fits():
    graph = symbol(
        variable("data", (7, 2, 3)),
        variable("w"),
        node("_zeros", "state", shape=(1, 0, 4)),
        node("RNN", "gru", 0, 1, 2, mode="gru", state_size=4, num_layers=1),
    )
    result = run(graph)
    assert [op.output_shapes for op in result[Op]] == [[[1, 2, 4]], [[7, 2, 4]]]
    assert result[Model][0].parameters == 3 * 4 * (3 + 4 + 2)


@pytest.mark.parametrize(
    ("op", "shapes", "attrs", "outputs"),
    [
        (
            "Deconvolution",
            [(1, 2, 5, 5), None],
            {"kernel": (3, 3), "stride": (2, 2), "num_filter": 6},
            [[1, 6, 11, 11]],
        ),
        ("Convolution", [(1, 9, 9, 2), None], {"kernel": (3, 3), "num_filter": 6, "layout": "NHWC"}, [[1, 7, 7, 6]]),
        ("Pooling", [(1, 2, 6)], {"kernel": 3, "stride": 2, "pooling_convention": "full"}, [[1, 2, 3]]),
        ("reshape", [(2, 3, 4)], {"shape": (-4, 1, -1, -3)}, [[1, 2, 12]]),
        ("Reshape", [(10, 5, 4)], {"shape": (-1, 0), "reverse": 1}, [[50, 4]]),
        ("_npx_reshape", [(2, 3, 8)], {"newshape": (-2, -2, 2, -1)}, [[2, 3, 2, 4]]),
        ("split", [(2, 2, 5)], {"num_outputs": 2, "squeeze_axis": 1}, [[2, 5], [2, 5]]),
        ("slice", [(4, 9)], {"begin": (None, 1), "end": (None, -1), "step": (1, 3)}, [[4, 3]]),
        ("batch_dot", [(2, 3, 4), (2, 5, 4)], {"transpose_b": True}, [[2, 3, 5]]),
        ("_npi_add", [(2, 1, 4), (3, 1)], {}, [[2, 3, 4]]),
        ("sum", [(2, 3, 4)], {"axis": 1, "exclude": True}, [[3]]),
    ],
)
def test_shape_rules(op, shapes, attrs, outputs):
    assert run(single(op, *shapes, **attrs))[Op][0].output_shapes == outputs


@pytest.mark.parametrize(
    ("graph", "faults"),
    [
        (single("Convolution", None, kernel="3,3", num_filter="4.0"), [("bad_value", True)] * 2),
        (single("Convolution", None, kernel=(3, 3), num_filter=4, stride=2), [("out_of_range", True)]),
        (single("Dropout", None, p=1.5), [("out_of_range", True)]),
        (single("Pooling", None), [("out_of_range", True)]),
        (single("relu", None) | {"note": 1}, [("unknown_key", True)]),
        (symbol(variable("é")), [("json_escape", True)]),
        (symbol(variable("x"), node("relu", "r", 9)), [("dangling_input", True)]),
        (symbol(variable("x"), node("relu", "r", 1)), [("cycle", True)]),
        (symbol(variable("x"), node("Dropout", "d", 0) | {"attrs": {"p": 0.5}}), [("value_not_text", True)]),
        (single("_Plus", (2, 3), (2, 4)), [("shape_mismatch", False)]),
        (single("FullyConnected", (1, 3), (4, 5), num_hidden=4), [("shape_mismatch", False)]),
    ],
)
def test_faults(graph, faults):
    assert [(fault.code, fault.refused) for fault in run(graph)[Fault]] == faults


def test_attributes_of_an_unreached_node_are_not_judged():
    result = run(symbol(variable("x"), node("Dropout", "dead", 0, p=7), node("relu", "live", 0)))
    assert ([op.attr_keys for op in result[Op]], result[Fault]) == ([["*"], []], [])


def test_look_alikes_are_skipped_and_a_wrong_type_is_rejected():
    assert read(json.dumps(single("tvm_op", None))).status == "skipped"
    assert read(json.dumps({"model": small_symbol()})).status == "skipped"
    result = read(json.dumps(small_symbol() | {"heads": "9"}))
    assert (result.status, result.problems[0].pointer) == ("rejected", "/heads")
    assert Field("heads", "string") in result[Field]


ARRAYS = {
    "no version": struct.pack("<3I3i", 2, 2, 3, 1, 0, 0) + bytes(24),
    "version 1": struct.pack("<Ii2q3i", 0xF993FAC8, 2, 2, 3, 1, 0, 2) + bytes(12),
    "version 2": struct.pack("<I2i2q3i", 0xF993FAC9, 0, 2, 2, 3, 1, 0, 0) + bytes(24),
    "no data": struct.pack("<I2i", 0xF993FAC9, 0, 0),
    "row sparse": struct.pack("<I2i2qi2q5iq", 0xF993FAC9, 1, 2, 1, 3, 2, 9, 3, 1, 0, 0, 6, 1, 1) + bytes(12 + 8),
    "scalar": struct.pack("<I5i", 0xF993FACA, 0, 0, 1, 0, 1) + bytes(8),
}


def params(array):
    return struct.pack("<3Q", 0x112, 0, 2) + 2 * array + struct.pack("<2Q5sQ5s", 2, 5, b"arg:a", 5, b"arg:b")


def weight_faults(data):
    result = run(small_symbol(), name="a-symbol.json", siblings={"a-0000.params": data})
    return [(fault.code, fault.refused) for fault in result[Fault]]


def test_weights_that_are_a_pointer_are_not_judged():
    assert weight_faults(b"version https://git-lfs.github.com/spec/v1\n") == [("unjudged_op", False)]


@pytest.mark.parametrize("kind", ARRAYS)
def test_weights_load_only_if_they_are_whole(kind):
    whole = params(ARRAYS[kind])
    assert weight_faults(whole) == []
    for size in (*range(0, len(whole), 13), len(whole) - 1):
        assert weight_faults(whole[:size]) == [("weights_too_short", True)]


@pytest.mark.parametrize(
    "data",
    [
        b"<html>404 Not Found</html>",
        params(ARRAYS["version 2"])[:70] + bytes(200),
        params(b"\xff" * 40),
    ],
)
def test_weights_that_are_something_else_do_not_load(data):
    assert weight_faults(data) == [("weights_unreadable", True)]
