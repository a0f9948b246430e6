"""The command line as such, and the commands `sql`, `inspect`, `diff`, `init` and `run --dry-run`."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet
import pytest
from samples import all_samples
from samples.tuning import log, old_record, record

from zooaudit.cli import invoke
from zooaudit.config.loading import load

ZOOAUDIT = Path(sys.executable).with_name("zooaudit")
RESULT = "model,value,unit\nnet,5,ms\n"


@pytest.fixture
def call(zoo, capsys, monkeypatch):
    monkeypatch.chdir(zoo.home)

    def call(*arguments, status=0):
        assert invoke(list(arguments)) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return call


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["inspct"], "did you mean `inspect`?"),
        (["run", "--as-of", "yesterday"], "is not like 2031-03-14"),
        (["run", "nowhere", "--warehouse", "new"], "There is no folder nowhere."),
        (["run", "zooaudit.toml"], "use `zooaudit inspect`"),
        (["run", "--config", "missing.toml"], "`zooaudit init` writes a config"),
        (["sql", "FROM runs"], "run `zooaudit run ZOO` first"),
        (["inspect", "nothing"], "There is no file nothing."),
        (["inspect", "zoo", "--input-shape", "1x3"], "is not like data=1x3x224x224"),
        (["diff", "zooaudit.toml", "zooaudit.toml"], "as it is skipped"),
        (["init"], "add --force"),
    ],
)
def test_a_mistake_is_one_line_with_the_next_step(call, arguments, expected):
    (line,) = call(*arguments, status=2).splitlines()
    assert expected in line


def test_a_time_that_utc_cannot_hold_is_a_mistake(call):
    assert "is not like 2031-03-14" in call("run", "--as-of", "0001-01-01T00:00+05:00", status=2)


def test_light_commands_import_neither_prefect_nor_great_expectations(zoo):
    zoo.put("a.log", record())
    zoo.audit(only=["file_damaged"])
    script = """if True:
        import sys
        from zooaudit.cli import invoke
        on_files = "inspect zoo/a.log", "diff zoo/a.log zoo/a.log"
        for arguments in ("--help", "--version", "sql runs", "incidents", *on_files):
            assert invoke(arguments.split()) == 0
        print("loaded:", sorted({"prefect", "great_expectations", "pandas", "onnx"} & set(sys.modules)))
    """
    done = subprocess.run([sys.executable, "-c", script], cwd=zoo.home, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "loaded: []"


def test_shell_completion():
    env = {"_ZOOAUDIT_COMPLETE": "bash_complete", "COMP_WORDS": "zooaudit ins", "COMP_CWORD": "1"}
    assert subprocess.run([ZOOAUDIT], env=env, capture_output=True, text=True).stdout == "plain,inspect\n"


def test_sql_in_every_format_keeps_text_as_text(zoo, call):
    zoo.put("r.csv", 'model,device,value,unit\n"=cmd|x",\x1b]0;t\x07,5,ms\n')
    zoo.audit(only=["file_damaged"])
    query = "SELECT model, device, -value AS v, measured_at, '[1]'::JSON AS j FROM measurements"
    assert "\x1b" not in (table := call("sql", query))
    assert table.splitlines()[2].split()[:3] == ["=cmd|x", "\\x1b]0;t\\x07", "-0.005"]
    assert call("sql", query, "--format", "csv").splitlines()[1].split(",")[::2] == ["'=cmd|x", "-0.005", "[1]"]
    (row,) = json.loads(call("sql", query, "--json"))
    assert (row["model"], row["measured_at"], row["j"]) == ("=cmd|x", "2031-03-01T02:00:00Z", [1])
    call("sql", query + ";", "-o", "out.parquet")
    assert pyarrow.parquet.read_table(zoo.home / "out.parquet")["v"].to_pylist() == [-0.005]
    call("sql", "SELECT 1 AS a, 2 AS b", "-o", "OUT.CSV")
    assert (zoo.home / "OUT.CSV").read_text() == "a,b\n1,2\n"


def test_sql_by_name_from_standard_input_and_with_mistakes(zoo, call, monkeypatch):
    zoo.put("a.log", record())
    zoo.audit(only=["file_damaged"])
    assert "models_using" in (overview := call("sql"))
    assert f"duckdb -readonly {zoo.warehouse}/zoo.duckdb" in overview
    assert "a.log" in call("sql", "artifacts")
    monkeypatch.setattr(sys, "stdin", io.StringIO("-- params: n = 1\nSELECT $n + 1 AS m, $name AS name"))
    assert json.loads(call("sql", "-", "-p", "n=4", "-p", "name=it's", "--json")) == [{"m": 5, "name": "it's"}]
    assert "did you mean `tunings`?" in call("sql", "tuning", status=2)
    assert "-p x=VALUE" in call("sql", "SELECT $x", status=2)
    assert "read-only" in call("sql", "DELETE FROM store.runs", status=2)


@pytest.mark.parametrize("name", all_samples())
def test_inspect_describes_every_format(zoo, call, name):
    zoo.put_all(all_samples()[name])
    lead, *companions = all_samples()[name]
    found = json.loads(call("inspect", f"zoo/{lead}", "--json"))
    assert (found["format"], found["status"], sorted(found["companions"])) == (name, "ok", sorted(companions))
    assert call("inspect", f"zoo/{lead}").startswith(f"zoo/{lead}: {name}, ok\n")


def test_inspect_names_the_models_of_a_table_of_results(zoo, call):
    zoo.put("r.csv", "model,latency_ms\nnet,1.5\nvit,2.5\n")
    for path in ("zoo/r.csv", "zoo"):
        assert "models net, vit" in " ".join(call("inspect", path).split())


def test_inspect_says_what_is_wrong_and_where(zoo, call):
    zoo.put("a.log", "title\n" + record(0.002) + "{oops, no}\n")
    lines = [" ".join(line.split()) for line in call("inspect", "zoo").splitlines()]
    assert lines[0] == "zoo/a.log: autotvm, partial"
    assert {"wrappers title", "records 1", "best cost sum 2 ms", "problems line 3: not JSON at column 2"} <= set(lines)


def test_diff_of_two_logs_sees_through_a_new_layout(zoo, call):
    zoo.put("old", "".join(old_record(0.001, channels=channels) for channels in (4, 8, 16, 32)))
    zoo.put("new", log({4: 0.00105, 8: 0.002, 16: 0.0005, 64: 0.001}))
    found = json.loads(call("diff", "zoo/old", "zoo/new", "--json"))
    assert (found["regression"], found["counts"]) == (
        True,
        {"common": 3, "slower": 1, "faster": 1, "gone": 1, "new": 1},
    )
    text = call("diff", "zoo/old", "zoo/new")
    assert "slower conv2d 3x3 8->8 on 28x28 pad 1 (llvm -mcpu=znver3): 1 ms -> 2 ms (2×), line 2" in text
    assert "Format drift: the layout is now 0.2, was 0.1" in text


def test_init_proposes_patterns_that_a_dry_run_shows_at_work(zoo, call):
    graph = all_samples()["ncnn-param"]
    for model in ("alpha", "beta_v2"):
        zoo.put(f"models/{model}.param", next(iter(graph.values())))
        for day, device in (("01", "pixel8"), ("02", "pixel8"), ("02", "Jetson [nano]")):
            zoo.put(f"nightly/2031-03-{day}/{device}/{model}/r.csv", "value,unit\n5,ms\n")
    zoo.put_all(
        {"t/cuda_v0.9.log": record(), "t/cuda_v0.10.log": record(2), "odd.csv": "net,t\na,1.5\n", "r.csv": RESULT}
    )
    call("init", "zoo", "--force")
    assert load().sources[0].patterns == ("nightly/{date}/{device}/{model}/r.csv", "t/cuda_v{version}.log")
    assert "values.t = {}" in zoo.config_file.read_text()
    zoo.config_file.write_text("workers = 0\n" + zoo.config_file.read_text())
    found = json.loads(call("run", "--dry-run", "--json"))
    file = next(file for file in found["files"] if file["path"] == "nightly/2031-03-01/pixel8/alpha/r.csv")
    assert (file["format"], file["series"], file["time"]) == (
        "measurements",
        "alpha on pixel8",
        "2031-03-01 00:00 (path)",
    )
    assert found["remarks"] == ["No pattern matches 2 result files: odd.csv, r.csv."]
    assert not (zoo.warehouse / "zoo.duckdb").exists()


def test_a_dry_run_names_files_that_claim_one_series_and_time(zoo, call):
    zoo.put_all({"a/r.csv": RESULT, "b/r.csv": RESULT.replace("5", "9")})
    assert "a/r.csv, b/r.csv claim the same time in 1 series, such as net" in call("run", "--dry-run")
