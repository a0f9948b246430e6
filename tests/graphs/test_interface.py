import json
from dataclasses import replace

import pytest
from onnx import TensorProto
from onnx.helper import make_node
from samples.mxnet_onnx import onnx_model, small_onnx, small_symbol
from samples.ncnn import SAMPLES
from support.networks import chain, ncnn

from zooaudit import api
from zooaudit.graphs.interface import interface_changes
from zooaudit.graphs.readers.onnx import rows
from zooaudit.ingest import crawl
from zooaudit.subjects import readers


def terminal(name="x", shape=(1, 8), dtype="float32"):
    return {"name": name, "shape": shape and list(shape), "dtype": dtype}


def lookup(ids=TensorProto.INT64, opset=17, name="ids"):
    nodes = [make_node("Gather", ["table", name], ["rows"])]
    return onnx_model(nodes, {name: ["batch", 4]}, {"table": (9, 2)}, opset, ids).SerializeToString()


@pytest.mark.parametrize(
    ("old", "new", "as_input", "as_output"),
    [
        ([terminal()], [terminal()], [], []),
        ([terminal(dtype=None)], [terminal()], [], []),
        ([terminal()], [terminal(name="y")], [True], [True]),
        ([terminal()], [terminal(dtype="float16")], [True], [True]),
        ([terminal()], [terminal(shape=(1, 9))], [True], [True]),
        ([terminal()], [terminal(shape=(1, 8, 1))], [True], [True]),
        ([terminal()], [terminal(shape=(None, 8))], [False], [False]),
        ([terminal(shape=(None, 8))], [terminal()], [True], [False]),
        ([terminal(shape=None)], [terminal()], [True], [False]),
        ([terminal()], [terminal(shape=None)], [False], [False]),
        ([], [terminal()], [True], [False]),
        ([], [terminal(dtype="optional(float)")], [False], [False]),
        ([terminal()], [], [True], [True]),
    ],
)
def test_which_changes_break_callers(old, new, as_input, as_output):
    found = [[each.breaks for each in interface_changes(kind, old, new, by_name=True)] for kind in ("input", "output")]
    assert found == [as_input, as_output]


def test_every_format_lists_its_interface_and_an_edit_says_what_it_does_to_callers(zoo):
    others = {"net-symbol.json": json.dumps(small_symbol()), "net.param": ncnn(chain(3))}
    pnnx = {"net.pnnx.param": next(iter(SAMPLES["pnnx-param"].values()))}
    fixed = small_onnx().SerializeToString()
    zoo.put_all({"types.onnx": lookup(), "opset.onnx": lookup(), "batch.onnx": fixed, **others, **pnnx})
    zoo.audit(mail=False, only=["model_drift"])
    assert zoo.rows(
        "SELECT direction, name, dtype, shape, sizes FROM model_io WHERE path = 'types.onnx' ORDER BY 1"
    ) == [
        ("input", "ids", "int64", ["batch", "4"], [None, 4]),
        ("output", "rows", None, ["?", "4", "2"], [None, 4, 2]),
    ]
    assert zoo.rows(
        "SELECT path, any_value(dtype) FILTER (direction = 'input'), count(DISTINCT direction) FROM model_io "
        "WHERE path LIKE 'net%' GROUP BY 1 ORDER BY 1"
    ) == [(path, "float32", 2) for path in sorted(others | pnnx)]

    dynamic = small_onnx(("N", 3, 8, 8)).SerializeToString()
    zoo.put_all({"types.onnx": lookup(TensorProto.INT32), "opset.onnx": lookup(opset=20), "batch.onnx": dynamic})
    zoo.audit(mail=False, only=["model_drift"])
    assert {each["path"]: each["message"].partition(";")[0] for each in zoo.findings("model_drift")} == {
        "types.onnx": "input ids: type int64 -> int32 (breaking)",
        "opset.onnx": "opset 17 -> 20",
        "batch.onnx": "input data: shape 1x3x8x8 -> N x 3 x 8 x 8 (compatible)",
    }


def test_diff_names_the_opset_and_the_effect_on_callers(tmp_path):
    (tmp_path / "old.onnx").write_bytes(lookup())
    (tmp_path / "new.onnx").write_bytes(lookup(opset=20, name="tokens"))
    found = api.diff(tmp_path / "old.onnx", tmp_path / "new.onnx")
    assert (found["same"], found["interface"]) == (False, "breaking")
    assert [row["text"] for row in found["changes"]] == ["input ids is now called tokens (breaking)", "opset 17 -> 20"]


def test_a_baseline_that_was_read_without_types_is_no_edit_and_hides_none(zoo, monkeypatch):
    monkeypatch.setattr(crawl, "_recipe_base", crawl._recipe_base.__wrapped__)
    with monkeypatch.context() as released:
        released.setitem(readers(), "onnx", replace(readers()["onnx"], version=1))
        released.setattr(rows, "_dtype", lambda _: None)
        zoo.put("m.onnx", lookup())
        zoo.audit(mail=False, only=["model_drift"])
        assert zoo.column("SELECT dtype FROM model_io WHERE direction = 'input'") == [None]
    zoo.audit(mail=False, only=["model_drift"])
    assert zoo.findings("model_drift") == []
    zoo.put("m.onnx", lookup(TensorProto.INT32))
    zoo.audit(mail=False, only=["model_drift"])
    assert "int64 -> int32" in zoo.findings("model_drift")[0]["message"]
