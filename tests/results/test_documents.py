"""Containers: the tables that each gives, whatever they hold."""

import io
import random
from datetime import datetime

import openpyxl
import pytest
from samples.benchmarks import workbook
from support.reading import read

from zooaudit.reading.contract import Rejected
from zooaudit.results.documents import delimited, pages, yaml_text
from zooaudit.results.rows import Measurement


def cells(text):
    """Each table as its heading and its rows, each of which starts with its line."""
    found = []
    for table in pages.tables(text):
        own = {name: column for name, column in table.columns.items() if name not in table.inner}
        found.append((table.columns["(heading)"][0], list(own), list(zip(table.lines, *own.values(), strict=True))))
    return found


def test_pipe_tables_lose_their_markup_and_keep_their_lines():
    page = """\
---
license: mit
---
# Zoo
## *Small* models
Model | mAP<sup>val</sup><br>(%)
:-- | --:
[net_a](a.onnx)[^1] | **37.3**<sup>2</sup>
`net\\|b` | ~~1~~ 40.5
| Model | Size | Top-1 |
|---|---|---|
| c | 3 |

```
| Model | Top-1 |
|---|---|
| in_code | 1.5 |
```
"""
    assert cells(page) == [
        ("Small models", ["Model", "mAP val (%)"], [(8, "net_a", "37.3"), (9, "net|b", "40.5")]),
        ("Small models", ["Model", "Size", "Top-1"], [(12, "c", "3", "")]),
    ]


def test_html_tables_with_spans_and_missing_tags():
    page = """\
## Speed
<table>
<tr><th rowspan="2">Model<th colspan="2">Latency (ms)
<tr><th>CPU<th>GPU

<tr><td colspan="3">Small ones
<tr><td rowspan="2"><a href="x">net</a><td>10.5<td>1.5
<tr><td>11.5<td>2&#46;5
</table>
"""
    rows = [(7, "net", "10.5", "1.5"), (8, "net", "11.5", "2.5")]
    assert cells(page) == [("Speed", ["Model", "Latency (ms) CPU", "Latency (ms) GPU"], rows)]


@pytest.mark.parametrize(
    ("table", "line"),
    [
        ("+---------+-------+\n| Model   | Top-1 |\n+=========+=======+\n| net [1]_| 70.5  |\n+---------+-------+", 7),
        ("========== =====\nModel      Top-1\n========== =====\n:ref:`net` 70.5\n========== =====", 7),
        (
            ".. list-table::\n   :header-rows: 1\n\n   * - Model\n     - Top-1\n   * - `net <a>`_\n     - **70.5**",
            9,
        ),
        ('.. csv-table::\n   :header: "Model", "Top-1"\n\n   net, 70.5', 7),
    ],
    ids=["grid", "simple", "list", "csv"],
)
def test_the_tables_of_restructured_text(table, line):
    assert cells(f"Scores\n------\n\n{table}\n") == [("Scores", ["Model", "Top-1"], [(line, "net", "70.5")])]


def test_restructured_text_opens_no_other_file(tmp_path):
    (tmp_path / "other.csv").write_text("Model,Top-1\nnet,70.5\n")
    assert cells(f".. csv-table::\n   :file: {tmp_path / 'other.csv'}\n   :header-rows: 1\n") == []


def test_several_numbers_in_a_cell_are_several_columns():
    page = "| Model | Top-1 / Top-5 (%) | AP | Day |\n|---|---|---|---|\n| a | 70.5 / 90.5 | 1.5/2.5 | 3/4/2026 |\n"
    ((_, names, rows),) = cells(page)
    assert names == ["Model", "Top-1 (%)", "Top-5 (%)", "AP", "AP part=2", "Day"]
    assert rows == [(3, "a", "70.5", "90.5", "1.5", "2.5", "3/4/2026")]


def test_a_workbook_with_a_title_dates_percentages_and_two_sheets():
    header = ["Model", "Date", "Accuracy"]
    sheets = {"val": [["Our results"], [], header, ["net", datetime(2026, 3, 4), 0.761]]}
    book = openpyxl.load_workbook(io.BytesIO(workbook(**sheets, test=[header, ["net", datetime(2026, 3, 4), 0.75]])))
    book["val"]["C4"].number_format = book["test"]["C2"].number_format = "0.0%"
    book.save(saved := io.BytesIO())
    found = [(r.line, r.variant, r.value, r.unit, r.measured_at.day) for r in read(saved.getvalue())[Measurement]]
    assert found == [(4, "heading=val", 76.1, "%", 4), (2, "heading=test", 75, "%", 4)]
    assert read(saved.getvalue()[:-40]).problems[-1].code == "damaged_workbook"


def test_yaml_keeps_text_as_it_was_written_and_acts_on_no_tag():
    text = (
        "base: &b {x: 1, y: 2}\nrow:\n  <<: *b\n  y: 2.5\n  land: NO\n  version: 1.10\n  z: !!python/name:os.getcwd a\n"
    )
    document, problems = yaml_text.parse(text)
    assert (document["row"], problems) == ({"x": 1, "y": 2.5, "land": "NO", "version": "1.10", "z": "a"}, [])
    assert document["row"].line == 3
    assert [problem.line for problem in yaml_text.parse("a: 1\na: 2\n")[1]] == [2]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("a: 1\n\tb: 2\n", "invalid_yaml"),
        ("a: &a [*a]", "invalid_yaml"),
        ("[" * 300, "over_limit"),
        ("a0: &a0 [1]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12)), "over_limit"),
    ],
    ids=["tab", "loop", "deep", "aliases"],
)
def test_yaml_that_cannot_be_used_is_refused_with_its_line(text, code):
    with pytest.raises(Rejected) as refusal:
        yaml_text.parse(text)
    assert (refusal.value.problem.code, refusal.value.problem.line > 0) == (code, True)


def test_a_tab_before_a_line_of_yaml_is_named():
    with pytest.raises(Rejected, match="indented with a tab") as refusal:
        yaml_text.parse("a:\n  b: 1\n\tc: 2\n")
    assert refusal.value.problem.line == 3


@pytest.mark.parametrize(
    "document",
    [
        "- model:\xa0net\n  latency_ms: 1.5\n",
        "-\xa0model: net\n\xa0\xa0latency_ms:\xa01.5\n",
        '- model: "net\\0"\n  latency_ms: 1.5\n',
    ],
)
def test_characters_that_nobody_sees_change_no_name_or_value(document):
    found = read(document, "perf.yaml", results=[{"rows": "*", "values": {"latency_ms": {}}}])
    assert [(row.model, row.value) for row in found[Measurement]] == [("net", 0.0015)]


def test_arrow_and_the_reader_of_lines_give_the_same(monkeypatch):
    odd_cells = [
        '"a,b"',
        '"x',
        'y"',
        ' "q"',
        "",
        " 1.5 ",
        "µ",
        "#1",
        "-",
        "\x1b[1m2\x1b[0m",
        "model",
        "1,2",
        '""',
        "\r",
    ]
    odd_lines = ["", ",,", "model,value_ms,note", "# a comment", "a,1", "-,-,-"]
    for seed in range(60):
        rng = random.Random(seed)
        rows = [[f"net{n}", f"{rng.uniform(1, 9):.2f}", "fine"] for n in range(6)]
        rng.choice(rows)[rng.randrange(3)] = rng.choice(odd_cells)
        lines = ["model,value_ms,note", *map(",".join, rows)]
        if seed % 4 == 0:
            lines.insert(rng.randint(2, 6), rng.choice(odd_lines))
        text = rng.choice(["\n", "\r\n"]).join(lines) + "\n"
        results = []
        for small in (0, 1000):
            monkeypatch.setattr(delimited, "SMALL_LINES", small)
            results.append(read(text))
        assert results[0] == results[1], f"seed {seed}"


@pytest.mark.parametrize("content", ["model,n,time\n,-,ms\na,1,2\n", "|model|n|time|\n|-|-|-|\n||-|ms|\n|a|1|2|\n"])
def test_a_row_of_units_belongs_to_the_header(content):
    result = read(content)
    assert (result.status, [(row.metric, row.value) for row in result[Measurement]]) == ("ok", [("time", 0.002)])


def test_a_header_may_be_as_long_as_a_line():
    others = 700
    header = ",".join(f"note_{number:0100}" for number in range(others))
    result = read(f"{header},model,value,unit\n{',' * others}net,5,ms\n")
    assert [(row.model, row.value) for row in result[Measurement]] == [("net", 0.005)]


def test_a_table_far_down_a_page_is_read_and_past_the_limit_that_is_said(monkeypatch):
    page = "# Zoo\n\n" + "Words about the models.\n" * 4000 + "\n| Model | Top-1 (%) |\n|---|---|\n| net | 76.5 |\n"
    assert [(row.line, row.value) for row in read(page, "README.md")[Measurement]] == [(4006, 76.5)]
    assert "no header names" in read(page.replace("Top-1 (%)", "Odd"), "README.md").problems[0].message
    monkeypatch.setattr("zooaudit.reading.identify.FURTHEST_BYTES", 80_000)
    assert "not searched" in read(page, "README.md").problems[0].message


def test_mapped_results_far_down_a_document_are_read():
    document = "notes:\n" + "- words about the model\n" * 4000 + "runs:\n- {model: net, latency_ms: 1.5}\n"
    found = read(document, "perf.yaml", results=[{"rows": "runs.*", "values": {"latency_ms": {}}}])
    assert [row.value for row in found[Measurement]] == [0.0015]
