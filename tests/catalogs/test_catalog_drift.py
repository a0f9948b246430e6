import json

from samples.catalogs import chainner, netron, param
from samples.mxnet_onnx import node, small_symbol, symbol, variable
from support.ncnn import text_of

from zooaudit import api
from zooaudit.cli import invoke

CHECKS = ["catalog_drift", "catalog_impact"]
INPUT = "Input in 0 1 x"
CONV = "Convolution conv 1 1 x y 0=1 1=1 6=1"


def changes(tmp_path, old, new):
    for name, catalog in (("old", old), ("new", new)):
        (tmp_path / name).write_text(json.dumps(catalog))
    found = api.diff(tmp_path / "old", tmp_path / "new")["changes"]
    return {(row["op_type"], row["attribute"], row["change"], row["effect"]) for row in found}


def night(zoo, catalog, path="schema.json"):
    zoo.put(path, json.dumps(catalog))
    zoo.audit(mail=False, only=CHECKS)
    return zoo.rows("SELECT path, subject, severity FROM findings ORDER BY ALL")


def test_each_change_of_an_ncnn_catalog_has_its_class(tmp_path):
    new = chainner()
    new["ClipV2"], new["Swish"] = new.pop("Clip"), {}
    del new["Sigmoid"], new["Input"]["2"]
    new["Input"] |= param(11, "d", 0)
    new["ReLU"] = {**param(3, "slope", 0), "weightOrder": {"slopes": [1]}}
    new["Convolution"] |= param(1, "kw", 0) | param(11, "kernel_h", "kw") | param(2, "dilation_w", 2)
    new["Convolution"]["weightOrder"] = ["bias", "weight"]
    assert changes(tmp_path, chainner(), new) == {
        ("Clip", None, "renamed", "breaking"),
        ("Swish", None, "added", "harmless"),
        ("Sigmoid", None, "removed", "breaking"),
        ("Input", "c", "removed", "silent"),
        ("Input", "d", "added", "harmless"),
        ("ReLU", "slope", "renumbered", "silent"),
        ("ReLU", None, "weights", "breaking"),
        ("Convolution", "kernel_w", "renamed", "harmless"),
        ("Convolution", "dilation_w", "default", "silent"),
        ("Convolution", None, "weights", "silent"),
    }


def test_each_change_of_a_catalog_of_names_has_its_class(tmp_path):
    new = netron()
    new[0]["attributes"] = [{"name": "act_kind"}, {"name": "beta", "required": True}]
    new[1]["attributes"] = [{"name": "num_hidden", "type": "int64", "default": 1}]
    new[2]["attributes"][0]["type"] = "int32[]"
    assert changes(tmp_path, netron(), new) == {
        ("Activation", "act_type", "removed", "breaking"),
        ("Activation", "act_kind", "added", "harmless"),
        ("Activation", "beta", "added", "breaking"),
        ("FullyConnected", "no_bias", "removed", "breaking"),
        ("FullyConnected", "num_hidden", "retyped", "harmless"),
        ("FullyConnected", "num_hidden", "default", "harmless"),
        ("Concat", "dim", "retyped", "breaking"),
    }
    new = netron()
    new[1]["attributes"][1]["name"] = "nobias"
    assert changes(tmp_path, netron(), new) == {("FullyConnected", "no_bias", "renamed", "breaking")}


def test_another_layout_or_an_unreadable_entry_is_no_drift(tmp_path):
    nested = [{"name": entry.pop("name"), "schema": entry} for entry in reversed(netron())]
    nested[0]["schema"]["attributes"][0]["default"] = 1.0
    nested[1]["schema"]["attributes"][1]["default"] = "False"
    nested[2]["schema"]["attributes"] = "unreadable"
    assert changes(tmp_path, netron(), nested) == set()


def test_a_side_may_be_a_built_in_runtime(tmp_path, capsys):
    layers = chainner()
    layers["ReLU"] = param(0, "leak", 0.5)
    (tmp_path / "ours").write_text(json.dumps(layers))
    found = api.diff(tmp_path / "ours", "ncnn 20260526")["changes"]
    assert [row["message"] for row in found if row["op_type"] in ("ReLU", "Clip", "MatMul")] == [
        "the default of ReLU leak (id 0) is now 0, was 0.5",
        "MatMul was added",
        "ReLU leak (id 0) was renamed to slope",
    ]
    assert invoke(["diff", "ncnn 20221128", "ncnn 20210720", "--all"]) == 0
    assert "breaking MatMul was removed" in capsys.readouterr().out
    assert invoke(["diff", "ncnn 20221128", "mxnet 1.9.1"]) == invoke(["diff", "ncnn 2022", "ncnn 20221128"]) == 2
    assert "did you mean `ncnn 20221128`" in capsys.readouterr().err


def test_the_baseline_takes_additions_but_never_a_bad_version(zoo):
    assert night(zoo, chainner()) == []
    assert zoo.rows("SELECT subjects, compared FROM checks WHERE check_name = 'catalog_drift'") == [(1, 0)]
    good, bad = (chainner() | {"ELU": param(0, "alpha", alpha)} for alpha in (0.1, 1))
    assert night(zoo, good) == [("schema.json", "ELU", "note")]
    assert night(zoo, bad) == [("schema.json", "ELU.alpha", "warning")]
    assert ("schema.json", "ELU.alpha", "warning") in night(zoo, bad | {"Swish": {}})
    assert night(zoo, chainner()) == [("schema.json", "ELU", "error")]
    assert night(zoo, good) == []
    assert zoo.rows("SELECT subjects, compared FROM checks WHERE check_name = 'catalog_drift'") == [(1, 1)]


def test_a_change_and_the_models_that_it_touches_are_one_incident(zoo):
    zoo.put_all({"relies": text_of(INPUT, CONV), "states": text_of(INPUT, f"{CONV} 2=1")})
    zoo.put_all({"clips": text_of(INPUT, "Clip a 1 1 x y", "Clip b 1 1 y z"), "mxnet": json.dumps(small_symbol())})
    night(zoo, chainner())
    assert zoo.rows("SELECT subjects, compared FROM checks WHERE check_name = 'catalog_impact'") == [(3, 0)]
    new = chainner()
    new["Convolution"] |= param(2, "dilation_w", 2)
    del new["Clip"]
    assert night(zoo, new) == [
        ("clips", "Clip", "warning"),
        ("relies", "Convolution.dilation_w", "warning"),
        ("schema.json", "Clip", "error"),
        ("schema.json", "Convolution.dilation_w", "warning"),
    ]
    message = zoo.findings("catalog_impact")[0]["message"]
    assert message == "in schema.json, Clip was removed; this model uses it at 2 nodes: a, b"
    zoo.decide(zoo.one("SELECT DISTINCT incident_id FROM findings"), "accepted")
    assert zoo.rows("FROM findings") == zoo.rows("FROM catalog_changes") == []
    assert night(zoo, new) == []
    assert zoo.column("SELECT state FROM incidents") == ["accepted"]


def test_a_model_is_touched_under_another_name_of_the_operator(zoo):
    zoo.configure(source="patterns = ['ops-{version}.json']")
    zoo.put("net", json.dumps(symbol(variable("data"), node("concat", "join", 0, num_args="1"))))
    zoo.put("ops-1.json", json.dumps(netron()))
    assert night(zoo, netron()[:2], "ops-2.json") == [("net", "Concat", "warning"), ("ops-2.json", "Concat", "error")]


def test_a_gap_is_one_note_about_the_catalog(zoo):
    zoo.put_all({"schema.json": json.dumps(chainner()), "unused.json": json.dumps(netron())})
    zoo.put("net", text_of(INPUT, CONV, "Focus own 1 1 y z"))
    zoo.audit(mail=False, only=["catalog_gap"])
    assert zoo.rows("SELECT subjects, compared, failed FROM checks WHERE check_name = 'catalog_gap'") == [(2, 1, 0)]
    zoo.put("net", text_of(INPUT, f"{CONV} 3=2", "Swish act 1 1 y z"))
    zoo.audit(mail=False, only=["catalog_gap", "model_refused"])
    lacks = "it lacks 1 operator (Swish) and 1 attribute (Convolution.stride_w) that ncnn has and models here use"
    assert zoo.rows("SELECT path, category, severity, message FROM findings") == [
        ("schema.json", "conformance", "note", lacks)
    ]
    assert zoo.one("SELECT loads FROM models")
