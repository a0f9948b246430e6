import json

import numpy as np
import pytest
from onnx import TensorProto, helper
from onnx.helper import make_node
from samples.mxnet_onnx import onnx_model, small_onnx
from support.reading import read

from zooaudit.graphs.rows import Fault, Model, Op

OWN = {"domain": "com.microsoft"}
QKV = {"q": [2, 5, 8], "k": [2, 7, 8], "v": [2, 7, 12]}


def run(nodes, inputs, weights=None, opset=17, data_type=TensorProto.FLOAT, **settings):
    return read(onnx_model(nodes, inputs, weights, opset, data_type).SerializeToString(), **settings)


@pytest.mark.parametrize(
    ("op_type", "inputs", "attrs", "macs"),
    [
        ("Einsum", {"a": [2, 3, 4], "b": [2, 4, 5]}, {"equation": "bij,bjk->bik"}, 2 * 3 * 4 * 5),
        ("Einsum", {"a": [6, 1, 3, 4], "b": [2, 4, 5]}, {"equation": "...ij, ...jk"}, 6 * 2 * 3 * 4 * 5),
        ("Einsum", {"a": [3, 4]}, {"equation": "ij->ji"}, 0),
        ("Einsum", {"a": [3], "b": [3], "c": [3]}, {"equation": "i,i,i->"}, None),
        ("LSTM", {"x": [5, 2, 4], "w": [1, 24, 4], "r": [1, 24, 6]}, {"hidden_size": 6}, 5 * 2 * 4 * 6 * 10),
        ("GRU", {"x": [5, 1, 4], "w": [2, 18, 4], "r": [2, 18, 6]}, {"direction": "bidirectional"}, 5 * 2 * 3 * 6 * 10),
        ("GRU", {"x": ["steps", 1, 4], "w": [1, 18, 4], "r": [1, 18, 6]}, {}, None),
        ("Attention", {"q": [1, 4, 5, 3], "k": [1, 2, 7, 3], "v": [1, 2, 7, 6]}, {}, 4 * 5 * 7 * (3 + 6)),
        ("Attention", QKV, {"q_num_heads": 2, "kv_num_heads": 2}, 2 * 2 * 5 * 7 * (4 + 6)),
        ("Attention", {"x": [1, 5, 8], "w": [8, 24]}, {"num_heads": 2, **OWN}, 5 * 8 * 24 + 2 * 5 * 5 * (4 + 4)),
        ("MultiHeadAttention", QKV, {"num_heads": 2, **OWN}, 2 * 2 * 5 * 7 * (4 + 6)),
        ("GroupQueryAttention", {"qkv": [1, 5, 16]}, {"num_heads": 2, "kv_num_heads": 1, **OWN}, 2 * 5 * 5 * (4 + 4)),
        ("FusedMatMul", {"a": [2, 4, 3], "b": [2, 4, 5]}, {"transA": 1, **OWN}, 2 * 3 * 4 * 5),
        ("DynamicQuantizeMatMul", {"a": [3, 4], "b": [4, 5], "s": []}, OWN, 3 * 4 * 5),
        ("LinearAttention", QKV, OWN, None),
        ("DFT", {"x": [1, 8, 1]}, {}, None),
        ("Whirl", {"x": [3]}, {"domain": "vendor"}, None),
    ],
)
def test_macs(op_type, inputs, attrs, macs):
    [model] = run([make_node(op_type, list(inputs), ["y"], **attrs)], inputs, opset=23)[Model]
    assert (model.macs, model.unknown_reason is None) == (macs, macs is not None)


def test_packed_weights_count_as_their_matrix_and_shapes_go_on():
    nodes = [
        make_node("MatMulNBits", ["x", "w", "scales"], ["h"], K=32, N=6, bits=4, block_size=32, **OWN),
        make_node("FastGelu", ["h"], ["g"], **OWN),
        make_node("MatMul", ["g", "last"], ["y"]),
    ]
    weights = {"w": np.zeros((6, 1, 16), "uint8"), "scales": (6,), "last": (6, 2)}
    [model] = run(nodes, {"x": [3, 32]}, weights)[Model]
    assert (model.parameters, model.macs) == (32 * 6 + 12, 3 * (32 * 6 + 12))


def test_shapes_hold_through_arithmetic_and_named_axes():
    nodes = [
        make_node("Shape", ["x"], ["shape"]),
        make_node("Slice", ["shape", "one", "two"], ["length"]),
        make_node("Gather", ["shape", "two"], ["width"]),
        make_node("Div", ["width", "two"], ["half"]),
        make_node("Concat", ["rest", "length", "two", "half"], ["heads"], axis=0),
        make_node("Equal", ["heads", "rest"], ["is_open"]),
        make_node("Where", ["is_open", "rest", "heads"], ["target"]),
        make_node("Reshape", ["other", "target"], ["split"]),
        make_node("Slice", ["positions", "zero", "length"], ["used"]),
        make_node("Add", ["split", "used"], ["placed"]),
        make_node("MatMul", ["placed", "w"], ["y"]),
    ]
    weights = {name: np.array([number]) for number, name in enumerate(("rest", "zero", "one", "two"), -1)}
    weights |= {"positions": (512, 2, 4), "w": (4, 3)}
    inputs = dict.fromkeys(("x", "other"), ("batch", "length", 8))
    result = run(nodes, inputs, weights, input_shapes={"x": [3, 10, 8]})
    assert (result[Op][-1].output_shapes, result[Model][0].macs, result[Fault]) == (
        [[3, 10, 2, 3]],
        3 * 10 * 2 * 12,
        [],
    )
    assert "set it in `input_shapes`" in run(nodes, inputs, weights)[Model][0].unknown_reason


def test_a_size_that_depends_on_data_says_so():
    nodes = [make_node("NonZero", ["x"], ["found"]), make_node("MatMul", ["w", "found"], ["y"])]
    [model] = run(nodes, {"x": [4, 4]}, {"w": np.ones((3, 2), "int64")})[Model]
    assert (model.macs, "depends on the values" in model.unknown_reason) == (None, True)


def test_a_huge_computed_tensor_is_never_made():
    nodes = [make_node("ConstantOfShape", ["dims"], ["ones"]), make_node("Add", ["ones", "x"], ["y"])]
    assert run(nodes, {"x": ["n"]}, {"dims": np.array([2**40, 1])})[Op][0].output_shapes == [[2**40, 1]]


def test_metadata_is_kept():
    model = small_onnx()
    helper.set_model_props(model, {"license": "MIT"})
    assert json.loads(read(model.SerializeToString())[Model][0].extra) == {"metadata_props": {"license": "MIT"}}
