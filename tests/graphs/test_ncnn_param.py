import hashlib
import json
import random
import struct

import pytest
from samples.ncnn import SAMPLES, TEXT, WEIGHTS
from support.ncnn import MIDDLE, NEWEST, OLDEST, faults, graph, text_of
from support.reading import read, read_files

from zooaudit.core.rows import Field
from zooaudit.graphs.rows import Fault, Model, Op
from zooaudit.operators import workloads
from zooaudit.operators.rows import Workload

IMAGE = "Input in 0 1 x 0=10 1=10 2=4"
LAST = "ReLU end 1 1 y z"


def structure(result):
    return [(op.op_type, op.essence, op.producers, op.ports, op.output_shapes) for op in result[Op]]


def test_a_clean_graph():
    result = read_files(SAMPLES["ncnn-param"])
    (model,), ops = result[Model], result[Op]
    assert (result.format, result.status, result[Fault]) == ("ncnn-param", "ok", [])
    assert (model.ops, model.parameters, model.macs) == (8, 162 + 6 + 54 + 30 + 5, (162 + 54) * 6 * 8 + 30)
    assert (model.weights_bytes, model.weights_sha256) == (len(WEIGHTS), hashlib.sha256(WEIGHTS).hexdigest())
    assert json.loads(model.inputs) == [{"name": "pixels", "shape": [3, 12, 16], "dtype": "float32"}]
    assert json.loads(model.outputs) == [{"name": "result", "shape": None, "dtype": "float32"}]
    assert [op.op_kind for op in ops[:4]] == ["input", "conv", "identity", "depthwise_conv"]
    assert (ops[4].line, ops[4].producers, ops[4].ports) == (7, [3, 2], [0, 1])
    assert ops[1].attr_keys == ["0", "1", "3", "4", "5", "6", "9", "10"]
    assert json.loads(ops[1].attrs)["activation_params"] == [0, 6]
    assert result[Workload] == [
        workloads.convolution((1, 3, 12, 16), (6, 3, 3, 3), (2, 2), (1, 1, 1, 1), (1, 1)),
        workloads.convolution((1, 6, 6, 8), (6, 1, 3, 3), (1, 1), (1, 1, 1, 1), (1, 1), 6),
        workloads.dense(1, 6, 5),
    ]


def test_fields_do_not_depend_on_the_layers():
    assert graph("Input in 0 1 x")[Field] == read(TEXT)[Field] != []


def test_attributes_are_named_by_any_release_and_else_by_id():
    op = graph(IMAGE, "Reshape r 1 1 x y 0=-1 3=0 25=7 -23330=4,1,400,1,1 31=2")[Op][1]
    assert json.loads(op.attrs) == {"w": -1, "permute": 0, "25": 7, "shape_hints": [1, 400, 1, 1], "featmask": 2}
    assert op.attr_keys == ["0", "3", "25"]
    assert json.loads(op.essence) == {"w": -1, "25": 7, "featmask": 2}


@pytest.mark.parametrize("seed", range(8))
def test_names_and_layout_change_no_structure(seed):
    rng, names, layers = random.Random(seed), {}, []
    for line in TEXT.splitlines()[2:]:
        op_type, _, reads, writes, *rest = line.split()
        count = int(reads) + int(writes)
        blobs = [names.setdefault(blob, str(rng.getrandbits(40))) for blob in rest[:count]]
        pairs = rng.sample(rest[count:], len(rest) - count)
        layers.append(f"{op_type} n{rng.random()} {reads} {writes}")
        layers += [" ".join(blobs), *pairs]
    text = "7767517 8 9\n" + "".join(part + rng.choice([" ", "   ", "\n", "\r\n", " \n\n"]) for part in layers)
    assert structure(read(text)) == structure(read(TEXT)), text


def test_essence_ignores_spelling_and_written_defaults():
    def essence(pairs):
        return graph(IMAGE, f"Convolution c 1 1 x y 0=2 1=3 4=1 6=72 {pairs}")[Op][1].essence

    assert essence("-23310=2,0,1.000000e-01") == essence("2=1 11=3 14=1 16=1 18=0 10=0.0,.1 -23330=4,3,10,10,2")
    assert essence("") != essence("16=0")


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        ("Clip c 1 1 x y 0=0 1=2.f", []),
        ("PriorBox p 1 1 x y -23300=1,3.0 11=-233 12=-233", []),
        ("Yolov3DetectionOutput d 1 1 x y -23305=2,1077936128,0", []),
        ("Reshape r 1 1 x y 0=-1 3=0", []),
        ("Clip c 1 1 x y 1=-inf", [("bad_value", True)]),
        ("Clip c 1 1 x y 1=0.12345678901234567", [("bad_value", True)]),
        ("Slice s 1 1 x y -23300=2147483647,1", [("bad_value", True)]),
        ("ReLU r 1 1 x y 32=1", [("bad_parameter_id", True)]),
        ("Slice s 1 1 x y -23300=1,4,4", [("array_too_long", True)]),
        ("ReLU r 1 1 x y # note", [("stray_text", True)]),
        (f"ReLU {'r' * 256} 1 1 x y", [("malformed_layer", True)]),
        ("Softmax s 1 1 x y 0=1", [("layer_refused", True)]),
        ("Interp i 1 1 x y 0=4 40=1", [("bad_parameter_id", True), ("layer_refused", True)]),
        ('Reshape r 1 1 x y 6="*(0w)"', [("bad_expression", True)]),
        ("Reshape r 1 1 x y 6=exec('0w')", [("bad_expression", True)]),
        ("Einsum e 1 1 x y -23300=2,105,106", [("bad_expression", True)]),
        ("Clip c 1 1 x y 1=inf", [("value_lost", False)]),
        ("Squeeze s 1 1 x y -23300=1,1", [("value_lost", False)]),
        ("ExpandDims e 1 1 x y 3=1", [("value_lost", False)]),
        ("ReLU r 1 1 x y 0=1", [("int_for_float", False)]),
        ("Eltwise e 2 1 x x y 0=1 -23301=2,1.0,-1", [("int_for_float", False)]),
        ("Concat c 1 1 x y 0=1.0", [("float_for_int", False)]),
        ("Eltwise e 2 1 x x y 0=1 1=0,0.5", [("fraction_lost", False)]),
        ("Clip c 1 1 x y 0=0.0\t1=6.0", [("tab_between_values", False)]),
        ("Clip c 1 1 x y 0=0.000000\t1=6.000000", [("tab_between_values", True)]),
        ("Softmax s 1 1 x y 0=1\t1=1", [("tab_between_values", False), ("layer_refused", True)]),
        ("Squeeze s 1 1 x y -23303=2,2,3", [("axes_count_batch", False)]),
        ("Convolution c 1 1 x y 0=2 1=3 6=71", [("weight_size_mismatch", False)]),
        ("Convolution c 1 1 x y 0=2 1=3 6=90", [("weight_size_mismatch", False)]),
    ],
)
def test_faults_of_a_layer(layer, expected):
    result = graph(IMAGE, layer, LAST)
    assert faults(result) == expected
    assert (result.status, result[Model][0].ops) == ("ok", 3)
    assert {(fault.position, fault.line) for fault in result[Fault]} <= {(1, 4)}


@pytest.mark.parametrize(
    ("layer", "code", "runtimes"),
    [
        ("Slice s 1 1 x y 0=4,", "new_syntax", [OLDEST, MIDDLE]),
        ('Reshape r 1 1 x y 6="-1"', "new_syntax", [OLDEST, MIDDLE]),
        ("Reshape r 1 1 x y 0=-1 3=1", "reshape_permute_ignored", [NEWEST]),
        ("ExpandDims e 1 1 x y 0=1", "expanddims_flags_ignored", [NEWEST]),
        ("Reduction r 1 1 x y 1=0 -23303=2,2,3", "layer_refused", [MIDDLE, NEWEST]),
        ("Softmax s 1 1 x y 0=2", "layer_refused", [None]),
    ],
)
def test_faults_name_the_releases_that_have_them(layer, code, runtimes):
    assert [(fault.code, fault.runtime) for fault in graph(IMAGE, layer, LAST)[Fault]] == [(code, r) for r in runtimes]


def test_a_surplus_after_the_last_layer_is_not_refused():
    assert faults(graph(IMAGE, "Slice s 1 1 x y -23300=1,4,4")) == [("array_too_long", False)]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("7767517\n8 20", []),
        ("7767518\n8 9", [("bad_magic", True)]),
        ("8 9", [("bad_magic", True)]),
        ("7767517\n0 9", [("bad_counts", True)]),
        ("7767517\n9 9", [("layer_count_too_high", True)]),
        ("7767517\n2147483647 2147483647", [("layer_count_too_high", True)]),
        ("7767517\n7 9", [("layer_count_too_low", False)]),
        ("7767517\n8 8", [("blob_count_too_low", True)]),
    ],
)
def test_faults_of_the_header(header, expected):
    result = read(TEXT.replace("7767517\n8 9", header))
    assert (faults(result), result.status, len(result[Op])) == (expected, "ok", 8)


def test_a_dropped_layer_is_not_refused():
    result = read(text_of(IMAGE, "Softmax s 1 1 x y 0=1").replace("2 2", "1 2", 1))
    assert faults(result) == [("layer_count_too_low", False), ("layer_refused", False)]


def test_a_blob_that_nothing_produces_is_an_input_and_takes_a_slot():
    result = graph(IMAGE, "BinaryOp b 2 1 x bias y")
    assert faults(result) == [("blob_count_too_low", True), ("blob_never_produced", False)]
    assert result[Op][1].producers == [0, -2]


def test_a_bad_line_is_kept_and_the_totals_are_unknown():
    result = read(TEXT.replace("1 1 e result", "1 1 e"))
    (problem,), (model,) = result.problems, result[Model]
    assert (result.status, problem.code, problem.line) == ("partial", "bad_line", 10)
    assert (model.ops, model.macs, model.parameters, faults(result)) == (7, None, None, [("malformed_layer", True)])


@pytest.mark.parametrize(
    ("tag", "data_bytes"), [(0, 60), (0x0002C056, 60), (0x01306B47, 32), (0x000D4B38, 16), (1, 1024 + 16)]
)
def test_the_weights_are_walked_by_their_tags(tag, data_bytes):
    layers = ("Input in 0 1 x 0=5", "InnerProduct f 1 1 x y 0=3 1=1 2=15")
    weights = struct.pack("<I", tag) + bytes(data_bytes + 12)
    assert graph(*layers, weights=weights)[Fault] == []
    assert faults(graph(*layers, weights=weights[:-1])) == [("weights_too_short", True)]
    assert faults(graph(*layers, weights=weights + b"\0")) == [("weights_too_long", False)]


def test_quantisation_scales_are_read_but_are_no_parameters():
    result = graph(IMAGE, "Convolution c 1 1 x y 0=2 1=1 6=8 8=2", weights=struct.pack("<I", 0xD4B38) + bytes(8 + 12))
    assert (result[Fault], result[Model][0].parameters) == ([], 8)
    assert (result[Workload][0].dtype, result[Workload][0].out_dtype) == ("int8", "int32")


def test_a_custom_layer_leaves_weights_and_totals_open():
    result = graph(IMAGE, "MyWarp w 1 1 x y 0=3", weights=bytes(40))
    (model,) = result[Model]
    assert (result[Fault], model.parameters, model.macs) == ([], None, None)
    assert "MyWarp w" in model.unknown_reason


@pytest.mark.parametrize(
    ("content", "name", "status"),
    [
        ("7767517\n", "m", "rejected"),
        ("", "m.param", "rejected"),
        ("7767517 is the magic number\n", "notes", "skipped"),
        ("1 2 3\n4 5 6\n", "table", "skipped"),
        (f"# Usage\n```\n{TEXT}```\n", "README.md", "skipped"),
    ],
)
def test_what_is_no_graph(content, name, status):
    assert read(content, name).status == status


@pytest.mark.parametrize(
    ("layers", "shared"),
    [
        (["ReLU a 1 1 x a", "TanH b 1 1 x b", "BinaryOp c 2 1 a b c"], True),
        (["ReLU a 1 1 x a", "TanH b 1 1 a b", "Sigmoid c 1 1 a c"], True),
        (["Split s 1 2 x p q", "ReLU a 1 1 p a", "TanH b 1 1 p b"], True),
        (["Split s 1 2 x p q", "ReLU a 1 1 p a", "TanH b 1 1 q b"], False),
        (["BinaryOp square 2 1 x x y 0=2"], False),
        (["MemoryData m 0 1 m 0=1", "BinaryOp a 2 1 x m a", "BinaryOp b 2 1 a m b"], False),
    ],
)
def test_a_blob_with_two_readers_needs_a_split(layers, shared):
    assert faults(graph(IMAGE, *layers)) == [("blob_shared", False)] * shared
