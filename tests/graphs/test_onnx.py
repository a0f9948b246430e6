import json

import numpy as np
import pytest
from onnx import AttributeProto, TensorProto, helper, numpy_helper
from onnx.helper import make_node
from samples.mxnet_onnx import onnx_model, small_onnx, small_symbol
from support.reading import read

from zooaudit.graphs.rows import Fault, Model, Op
from zooaudit.operators.rows import Workload


def run(model, **settings):
    result = read(model.SerializeToString(), **settings)
    assert (result.format, result.status) == ("onnx", "ok")
    return result


def test_totals_wiring_and_weights():
    result = run(small_onnx())
    [model] = result[Model]
    assert (model.ops, model.parameters, model.macs) == (4, 108 + 4 + 320 + 5, 64 * 27 + 320)
    assert (model.opset, model.weights_bytes) == (17, 437 * 4 + 16)
    assert [op.producers for op in result[Op]] == [[-1], [0], [1], [2]]
    assert json.loads(result[Op][2].essence)["input 1"]["values"] == [0, -1]
    assert not result[Fault]


def test_workloads_are_those_of_the_same_network_in_mxnet():
    assert run(small_onnx())[Workload] == read(json.dumps(small_symbol()))[Workload] != []


def test_a_symbolic_batch_needs_the_setting():
    model = small_onnx(("N", 3, 8, 8))
    [before], [after] = run(model)[Model], run(model, input_shapes={"data": [2, 3, 8, 8]})[Model]
    assert (before.parameters, before.macs, after.macs) == (437, None, 4096)
    assert "data: set it in `input_shapes`" in before.unknown_reason
    assert before.inputs == after.inputs


def test_a_default_written_out_and_new_weights_keep_the_essence():
    model = small_onnx()
    model.graph.node[0].attribute.extend(
        helper.make_attribute(*pair) for pair in [("group", 1), ("dilations", [1, 1]), ("kernel_shape", [3, 3])]
    )
    model.graph.initializer[1].raw_data = bytes(16)
    old, new = run(small_onnx()), run(model)
    assert [op.essence for op in old[Op]] == [op.essence for op in new[Op]]
    assert old[Model][0].weights_sha256 != new[Model][0].weights_sha256


def test_external_data_that_is_missing_is_counted_but_not_hashed():
    model = small_onnx()
    tensor = model.graph.initializer[0]
    tensor.ClearField("raw_data")
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="absent.bin")
    [row] = run(model)[Model]
    assert (row.parameters, row.macs, row.weights_sha256) == (437, 2048, None)


def test_made_weights_count_and_their_shapes_do_not():
    nodes = [make_node("ConstantOfShape", ["dims"], ["w"]), make_node("MatMul", ["x", "w"], ["y"])]
    result = run(onnx_model(nodes, {"x": [2, 7, 6]}, {"dims": np.array([6, 3])}))
    assert (result[Model][0].parameters, result[Model][0].macs, result[Op][1].op_kind) == (18, 14 * 18, "dense")


@pytest.mark.parametrize(
    ("op_type", "weight", "attrs", "kind", "padding", "macs"),
    [
        ("Conv", (4, 1, 3, 3), {"group": 4}, "depthwise_conv", [0, 0, 0, 0], 4 * 36 * 9),
        ("Conv", (2, 4, 3, 3), {"auto_pad": "SAME_UPPER", "strides": [2, 2]}, "conv", [0, 0, 1, 1], 2 * 16 * 36),
        ("ConvTranspose", (4, 2, 2, 2), {"strides": [2, 2]}, "deconv", [0, 0, 0, 0], 256 * 8),
    ],
)
def test_convolutions(op_type, weight, attrs, kind, padding, macs):
    result = run(onnx_model([make_node(op_type, ["x", "w"], ["y"], **attrs)], {"x": [1, 4, 8, 8]}, {"w": weight}))
    assert (result[Op][0].op_kind, result[Workload][0].padding, result[Model][0].macs) == (kind, padding, macs)


def test_a_function_is_nested_at_each_call_with_its_attributes():
    conv = make_node("Conv", ["a", "k"], ["b"])
    conv.attribute.add(name="strides", ref_attr_name="step", type=AttributeProto.INTS)
    block = helper.make_function("own", "Block", ["a", "k"], ["b"], [conv], [helper.make_opsetid("", 17)], ["step"])
    calls = [make_node("Block", [x, "w"], [y], domain="own", step=[2, 2]) for x, y in ("xy", "yz")]
    result = run(onnx_model(calls, {"x": [1, 2, 8, 8]}, {"w": (2, 2, 1, 1)}, functions=[block]))
    assert [(op.parent, op.macs) for op in result[Op]] == [(None, 0), (None, 0), (0, 64), (1, 16)]
    assert (result[Model][0].ops, result[Model][0].parameters, result[Fault]) == (2, 4, [])


def test_a_product_in_a_branch_makes_macs_unknown():
    def branch(op_type):
        output = helper.make_empty_tensor_value_info("out")
        return helper.make_graph([make_node(op_type, ["x", "x"], ["out"])], op_type, [], [output])

    choice = make_node("If", ["flag"], ["y"], then_branch=branch("MatMul"), else_branch=branch("Add"))
    result = run(onnx_model([choice], {"x": [3, 3]}, {"flag": np.array(True)}))
    assert [(op.parent, op.output_shapes) for op in result[Op]] == [(None, [[3, 3]]), (0, [[3, 3]]), (0, [[3, 3]])]
    assert result[Model][0].macs is None


@pytest.mark.parametrize(
    ("proto", "faults", "words"),
    [
        (make_node("Rellu", ["x"], ["y"]), {"unknown_op": True}, "near: Relu"),
        (make_node("Mish", ["x"], ["y"]), {"unknown_op": True}, "needs opset 18"),
        (make_node("Unsqueeze", ["x"], ["y"], axes=[0]), {"unknown_attribute": True, "input_count": True}, "an input"),
        (make_node("Concat", ["x", "gone"], ["y"]), {"missing_attribute": True, "dangling_input": True}, "gone"),
        (make_node("BiasGelu", ["x", "x"], ["y"], domain="com.microsoft"), {"unjudged_op": False}, "ONNX Runtime"),
        (make_node("Add", ["x", "other"], ["y"]), {"shape_mismatch": False}, "at y (Add)"),
    ],
)
def test_the_standard_names_every_cause(proto, faults, words):
    found = run(onnx_model([proto], {"x": [2, 3], "other": [2, 4]}))[Fault]
    assert {fault.runtime for fault in found if fault.code != "dangling_input"} == {"onnx"}
    assert {fault.code: fault.refused for fault in found} == faults
    assert words in found[0].message


def test_other_protobufs_are_skipped_and_a_cut_model_is_rejected():
    assert read(numpy_helper.from_array(np.ones((3, 4), "float32"), "t").SerializeToString()).status == "skipped"
    whole = small_onnx().SerializeToString()
    assert {read(whole[:end], "m.onnx").status for end in (20, 500, len(whole) - 6)} == {"rejected"}
