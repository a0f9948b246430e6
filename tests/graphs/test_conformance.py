import gzip
import json

import pytest
from onnx import helper
from samples.mxnet_onnx import node, onnx_model, small_onnx, small_symbol, symbol, variable
from samples.ncnn import SAMPLES
from support.ncnn import text_of

from zooaudit.cli import invoke
from zooaudit.core.errors import UsageError

CHECKS = ["model_refused", "model_misread", "model_wrapped"]
INPUT = "Input in 0 1 x"


def mxnet(op, **attrs):
    return json.dumps(symbol(variable("data"), node(op, "first", 0, **attrs)))


def onnx(op, domain=""):
    model = onnx_model([helper.make_node(op, ["data"], ["out"], "first", domain=domain)], {"data": (1, 4)})
    if domain:
        model.opset_import.append(helper.make_opsetid(domain, 1))
    return model.SerializeToString()


def faults(zoo, path):
    return zoo.rows("SELECT code, subject, severity FROM model_faults WHERE path = ? ORDER BY ALL", path)


def loads(zoo):
    return dict(zoo.rows("SELECT path, loads FROM models"))


def test_every_rule_for_mxnet(zoo):
    dead_end = symbol(variable("data"), node("Dropout", "unused", 0, odd="1"), node("relu", "last", 0))
    cases = {
        "good": (json.dumps(small_symbol()), []),
        "alias": (mxnet("flatten"), []),
        "dead_end": (json.dumps(dead_end), []),
        "typo": (mxnet("Flaten"), [("unknown_op", "Flaten", "error")]),
        "custom": (mxnet("Custom", op_type="my_loss"), [("custom_op", "Custom my_loss", "error")]),
        "ignored": (mxnet("relu", slope="1"), [("ignored_attribute", "relu.slope", "note")]),
        "enum": (mxnet("Activation", act_type="Relu"), [("bad_value", "Activation.act_type", "error")]),
        "range": (mxnet("Dropout", p="1.5"), [("out_of_range", "Dropout.p", "error")]),
        "two": (
            mxnet("FullyConnected", num_hiden="4"),
            [
                ("missing_attribute", "FullyConnected.num_hidden", "error"),
                ("unknown_attribute", "FullyConnected.num_hiden", "error"),
            ],
        ),
    }
    zoo.put_all({path: text for path, (text, _) in cases.items()})
    zoo.audit(mail=False, only=CHECKS)
    assert {path: faults(zoo, path) for path in cases} == {path: found for path, (_, found) in cases.items()}
    refused = {"typo", "custom", "enum", "range", "two"}
    assert {path for path, verdict in loads(zoo).items() if not verdict} == refused
    assert set(zoo.column("SELECT path FROM findings WHERE severity = 'error'")) == refused
    told = {finding["subject"]: finding["message"] for finding in zoo.findings("model_refused")}
    assert told["Flaten"] == "mxnet 1.9.1 refuses it: there is no operator Flaten; the nearest is Flatten (node first)"
    assert "the nearest is num_hidden" in told["FullyConnected.num_hiden"]
    assert zoo.one("SELECT count(DISTINCT incident_id) FROM findings WHERE path = 'two'") == 1


def test_every_rule_for_ncnn(zoo):
    cases = {
        "good": (text_of(INPUT, "Reshape flat 1 1 x y 0=-1 3=0", "ReLU act 1 1 y z 7=0"), []),
        "unbuilt": (text_of(INPUT, "ArgMax top 1 1 x y"), [("unbuilt_op", "ArgMax", "error")]),
        "case": (text_of(INPUT, "relu act 1 1 x y"), [("unknown_op", "relu", "error")]),
        "odd_id": (text_of(INPUT, "ReLU act 1 1 x y 7=2"), [("ignored_id", "ReLU id 7", "note")]),
        "permute": (
            text_of(INPUT, "Reshape flat 1 1 x y 0=-1 3=1"),
            [("reshape_permute_ignored", "Reshape", "warning")],
        ),
        "dropped": (
            text_of(INPUT, "ReLU act 1 1 x y", "Whirl last 1 1 y z").replace("3 3", "2 3"),
            [("layer_count_too_low", "header", "warning")],
        ),
    }
    zoo.put_all({path: text for path, (text, _) in cases.items()})
    zoo.audit(mail=False, only=CHECKS)
    assert {path: faults(zoo, path) for path in cases} == {path: found for path, (_, found) in cases.items()}
    assert {path for path, verdict in loads(zoo).items() if not verdict} == {"unbuilt", "case"}
    assert [(f["path"], f["severity"], f["line"]) for f in zoo.findings("model_misread")] == [
        ("dropped", "warning", 2),
        ("odd_id", "note", 4),
        ("permute", "warning", 4),
    ]


def test_what_cannot_be_told_is_null_and_no_finding(zoo):
    zoo.put_all(
        {
            "good": small_onnx().SerializeToString(),
            "typo": onnx("Relux"),
            "vendor": onnx("MurmurHash3", "com.microsoft"),
        }
    )
    zoo.put("torch", next(iter(SAMPLES["pnnx-param"].values())))
    zoo.audit(mail=False, only=CHECKS)
    assert loads(zoo) == {"good": True, "typo": False, "vendor": None, "torch": None}
    assert zoo.column("SELECT path FROM findings") == ["typo"]
    assert zoo.rows("SELECT subjects, compared FROM checks WHERE check_name = 'model_refused'") == [(4, 2)]


def test_settings_choose_the_runtime_and_waive_custom_operators(zoo):
    zoo.put("product", text_of(INPUT, "Input other 0 1 w", "MatMul mm 2 1 x w y"))
    zoo.put("gemm", text_of(INPUT, "Gemm dense 1 1 x y 5=1 8=4 9=4"))
    zoo.put_all({"focus": text_of(INPUT, "Focus f 1 1 x y"), "loss": mxnet("Custom", op_type="my_loss")})
    zoo.put("vendor", onnx("Relux"))
    zoo.audit(mail=False, only=CHECKS)
    assert loads(zoo) == {"product": True, "gemm": True, "focus": False, "loss": False, "vendor": False}
    zoo.configure("[[artifact]]\nmatch = '**'\nruntime = 'ncnn 20210720'\ncustom_ops = ['Focus', 'my_loss', 'Relux']")
    assert zoo.audit(mail=False, only=CHECKS).files_read == 0
    assert loads(zoo) == {"product": False, "gemm": True, "focus": True, "loss": True, "vendor": True}
    assert zoo.one("SELECT runtime FROM models WHERE path = 'loss'") == "mxnet 1.9.1"
    assert faults(zoo, "gemm") == [("ignored_id", f"Gemm id {key}", "warning") for key in (5, 8, 9)]
    [finding] = zoo.findings("model_refused")
    assert "no operator MatMul, which ncnn 20221128 has (node mm)" in finding["message"]


@pytest.mark.parametrize(("name", "hint"), [("ncnn 20221129", "`ncnn 20221128`"), ("tvm", "`tvm 0.12`")])
def test_an_unknown_runtime_is_a_usage_error(zoo, name, hint):
    zoo.configure(f"[[artifact]]\nmatch = '**'\nruntime = '{name}'")
    with pytest.raises(UsageError, match=hint):
        zoo.audit()


def test_models_with_one_cause_share_an_incident_and_keep_it(zoo):
    zoo.put_all({name: text_of(INPUT, f"Whirl {name} 1 1 x y") for name in "ab"})
    zoo.put("c", text_of(INPUT, "Whirl c 1 1 x y", "Aside d 1 1 y z"))
    zoo.audit(mail=False, only=CHECKS)
    assert zoo.column("SELECT title FROM incidents") == ["3 models do not load on ncnn 20260526: Whirl"]
    zoo.put_all({name: text_of(INPUT, "ReLU act 1 1 x y") for name in "ab"})
    zoo.audit(mail=False, only=CHECKS)
    assert zoo.rows("SELECT title, state FROM incidents") == [("c does not load on ncnn 20260526: Whirl", "open")]
    assert zoo.column("SELECT loads FROM history.models WHERE path = 'a' ORDER BY version_at") == [False, True]


def test_a_wrapper_is_a_warning_and_the_graph_inside_is_judged(zoo):
    graph = text_of(INPUT, "ReLU act 1 1 x y").encode()
    zoo.put_all({"plain": graph, "bom": b"\xef\xbb\xbf" + graph, "packed": gzip.compress(graph)})
    zoo.put_all({"wide": graph.decode().encode("utf-16"), "titled": b"Our net\n\n" + graph})
    zoo.audit(mail=False, only=CHECKS)
    assert set(loads(zoo).values()) == {True}
    assert zoo.rows("SELECT check_name, severity, list(path ORDER BY path) FROM findings GROUP BY ALL") == [
        ("model_wrapped", "warning", ["bom", "packed", "titled", "wide"])
    ]


def test_the_tables_can_be_queried_and_land_once(zoo, monkeypatch):
    zoo.put("net", mxnet("relu"))
    zoo.audit(mail=False, only=CHECKS)
    assert zoo.column("SELECT runtime FROM runtimes WHERE is_default ORDER BY 1") == [
        "mxnet 1.9.1",
        "ncnn 20260526",
        "onnxruntime 1.32",
        "openvino 2026.5.1",
        "tflite 2.4.1",
    ]
    assert zoo.one("SELECT count(*) FROM runtime_ops WHERE runtime LIKE 'onnxruntime%'") == 0
    assert zoo.one("SELECT alias_of FROM runtime_ops WHERE runtime = 'mxnet 1.9.1' AND op_type = 'concat'") == "Concat"
    query = "SELECT default_value FROM runtime_attrs WHERE runtime = ? AND op_type = ? AND key = ?"
    assert (zoo.one(query, "ncnn 20260526", "Pooling", "11"), zoo.one(query, "onnx", "Softmax", "axis")) == (
        "kernel_w",
        "-1",
    )
    monkeypatch.delattr("zooaudit.audit.derive.land_runtimes")
    zoo.put("net", mxnet("tanh"))
    assert not zoo.audit(mail=False, only=CHECKS).reasons


def test_impact_lists_what_would_break_or_change(zoo, capsys):
    zoo.put("product", text_of(INPUT, "Input other 0 1 w", "MatMul mm 2 1 x w y"))
    zoo.put("permute", text_of(INPUT, "Reshape flat 1 1 x y 0=-1 3=1"))
    zoo.put_all({"focus": text_of(INPUT, "Focus f 1 1 x y"), "fine": text_of(INPUT, "ReLU act 1 1 x y")})
    zoo.put("range", json.dumps(symbol(node("_arange", "count", start="0", stop="4"))))
    zoo.audit(mail=False, only=CHECKS)
    command = ["impact", "--warehouse", str(zoo.warehouse), "--runtime"]
    assert invoke([*command, "ncnn 20210720", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [(m["path"], m["effect"], m["causes"][0]["is_new"]) for m in found["models"]] == [
        ("product", "breaks", True),
        ("permute", "changes", True),
        ("focus", "breaks", False),
    ]
    assert invoke([*command, "mxnet 2.0.0b1"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "Of 1 mxnet model, 0 would not load on mxnet 2.0.0b1 and 1 would change.",
        "range: changes",
        "  the default of _arange dtype is None, not float32 (node count)",
    ]
    assert invoke([*command, "ncnn 2021"]) == 2
    assert "did you mean `ncnn 20210720`" in capsys.readouterr().err


def test_inspect_gives_the_verdict(tmp_path, capsys):
    (tmp_path / "net").write_text(text_of(INPUT, "Whirl a 1 1 x y", "Whirl b 1 1 y z"))
    assert invoke(["inspect", str(tmp_path / "net"), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["loads"], found["runtime"], found["op_histogram"]) == (
        False,
        "ncnn 20260526",
        {"Whirl": 2, "Input": 1},
    )
    assert [fault["message"] for fault in found["faults"]] == ["there is no operator Whirl (2 nodes: a, b)"]
