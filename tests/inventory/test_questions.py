"""The cookbook's questions about models, asked from Python and the command line; and `inspect` of a folder."""

import json

import pytest
from markdown_it import MarkdownIt
from support.models import HEADER, card, encoder, tokenizer
from support.series import shared_zoo

import zooaudit
from zooaudit.cli import invoke

RESULTS = {  # milliseconds, accuracy
    ("large", "fp32"): (20, 90),
    ("large", "int8"): (8, 88),
    ("small", "fp32"): (9, 80),
    ("small", "int8"): (4, 70),
    ("replaced", "fp32"): (1, 99),
}


@pytest.fixture(scope="module")
def asked(tmp_path_factory, empty_warehouse):
    zoo = shared_zoo(tmp_path_factory, empty_warehouse)
    for seed, (model, precision) in enumerate([*RESULTS, ("unmeasured", "fp32")]):
        zoo.put(f"{model}/model_{precision}.onnx", encoder(seed, "int8" if precision == "int8" else "float32"))
    zoo.put_all({"README.md": card("mit"), "tokenizer.json": tokenizer(20)}, "large/")
    rows = (
        f"{model},{precision},box,latency,{ms},ms,2031-03-01\n{model},{precision},lab,accuracy,{score},%,2031-03-01\n"
        for (model, precision), (ms, score) in RESULTS.items()
    )
    zoo.put("results.csv", HEADER + "".join(rows))
    zoo.audit(only=["file_damaged"], mail=False)
    zoo.put("replaced/model_fp32.onnx", encoder(layers=3))
    zoo.audit(only=["file_damaged"], mail=False)
    return zoo


def ask(zoo, name, columns, **values):
    rows = zooaudit.query(name, warehouse=zoo.warehouse, **values)
    return [tuple(row[column] for column in columns.split()) for row in rows]


def test_the_best_model_comes_with_its_own_file(asked):
    assert ask(asked, "best_under", "model_path value", ms=10) == [("large/model_int8.onnx", 88)]
    assert ask(asked, "best_under", "model_path value", ms=20) == [("large/model_fp32.onnx", 90)]
    assert ask(asked, "best_under", "model", ms=3) == []
    assert ask(asked, "frontier", "model precision") == [("small", "int8"), ("large", "int8"), ("large", "fp32")]


def test_what_quantization_gains_and_costs(asked):
    sizes = len(encoder()) / len(encoder(dtype="int8"))
    assert ask(asked, "quantization", "metric times_better", model="large") == [
        ("accuracy", pytest.approx(88 / 90)),
        ("file_size", pytest.approx(sizes)),
        ("latency", pytest.approx(2.5)),
    ]


def test_stale_results_licences_and_growth(asked):
    assert ask(asked, "stale_results", "state model metric") == [
        ("stale", "replaced", "latency"),
        ("stale", "replaced", "accuracy"),
        ("missing", "unmeasured", None),
    ]
    assert ask(asked, "licenses", "model license_id variants")[-2:] == [("unmeasured", None, 1), ("large", "MIT", 2)]
    assert ask(asked, "what_grew", "model more_parameters") == [("replaced", 32 * 32)]
    assert ask(asked, "what_grew", "model", days=0) == []


def test_python_names_what_is_wrong(asked):
    assert {"query", "cookbook", "run"} <= set(dir(zooaudit))
    assert zooaudit.cookbook()["licenses"].startswith("Which licence")
    with pytest.raises(zooaudit.UsageError, match=r"no parameter `devise`.*`device`"):
        ask(asked, "frontier", "model", devise="box")


def test_markdown_keeps_text_as_text(asked, capsys):
    query = r"SELECT 'a|b <i> *c* [d](e) _f_ g_h \' AS text, 1.5::DOUBLE AS number, NULL AS nothing"
    assert invoke(["sql", query, "--format", "markdown", "--warehouse", str(asked.warehouse)]) == 0
    page = MarkdownIt().enable("table").render(capsys.readouterr().out)
    assert '<td>a|b &lt;i&gt; *c* [d](e) _f_ g_h \\</td>\n<td style="text-align:right">1.5</td>\n<td></td>' in page


def test_inspect_describes_a_model(asked, capsys):
    assert invoke(["inspect", str(asked.files / "large"), "--json"]) == 0
    (model,) = json.loads(capsys.readouterr().out)["models"]
    variants = [(each["precision"], each["license"], each["loads"]) for each in model["variants"]]
    assert (model["model"], variants) == ("large", [("fp32", "mit", True), ("int8", "mit", True)])
    assert [each["role"] for each in model["package"]] == ["card", "tokenizer"]
    assert {each["check"] for each in model["findings"]} == {"package_contradicts"}
    assert invoke(["inspect", str(asked.files / "unmeasured")]) == 0
    told = capsys.readouterr().out
    assert "unmeasured: 1 variant" in told and "none is stated" in told and "model_fp32.onnx: onnx, ok" in told
