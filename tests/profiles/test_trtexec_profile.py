import json

from pytest import approx
from samples.profiles import TRTEXEC
from support.reading import read

from zooaudit.profiles.rows import Profile, ProfileOp

LAYERS = [
    {"Name": "stem + relu", "LayerType": "CaskConvolution", "Inputs": [{"Dimensions": [-1, 3]}]},
    {"Name": "head", "LayerType": "CaskGemmMatrixMultiply"},
]


def test_an_iteration_is_the_medians_or_else_the_means():
    result = read(TRTEXEC)
    assert (result[Profile][0].iterations, result[Profile][0].iteration_s) == (20, approx(0.0007))
    assert [(op.calls, op.total_s) for op in result[ProfileOp]] == [(20, approx(0.012)), (20, approx(0.004))]
    older = [{key: value for key, value in each.items() if key != "medianMs"} for each in json.loads(TRTEXEC)]
    assert read(json.dumps(older))[Profile][0].iteration_s == approx(0.0008)


def test_types_shapes_and_device_come_from_siblings():
    siblings = {
        "a.graph.json": json.dumps({"Layers": LAYERS}),
        "a.profile.metadata.json": '{"device_information": {"Selected Device": "Some GPU"}}',
    }
    result = read(TRTEXEC, "a.profile.json", siblings)
    assert [(op.op_kind, op.input_shapes) for op in result[ProfileOp]] == [("conv", [[None, 3]]), ("matmul", None)]
    assert result[Profile][0].device == "Some GPU"
    assert {read(content).format for content in siblings.values()} == {None}


def test_a_damaged_graph_costs_no_time():
    result = read(TRTEXEC, "a.profile.json", {"a.graph.json": '{"Layers": [{"Na'})
    assert (result.status, result[Profile][0].iteration_s) == ("ok", approx(0.0007))
    assert [(each.code, each.companion) for each in result.problems] == [("cut_short", "graph")]
