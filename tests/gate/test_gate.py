"""The gate reports what a change makes worse, and only that."""

import hashlib
import json
import random
from dataclasses import replace
from datetime import timedelta
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from support.git import Repository
from support.ncnn import text_of

import zooaudit
from zooaudit.audit.gate import allowed, render
from zooaudit.audit.gate.compare import LEFT_OUT, gate
from zooaudit.cli import invoke
from zooaudit.config.loading import load
from zooaudit.core.progress import silent

AWKWARD = "<b>|x @all"
NOISES = (("jumpy", 2), ("steady", 0.05))


def graph(layer="ReLU", name="act"):
    return text_of("Input data 0 1 data 0=8 1=8 2=3", f"{layer} {name} 1 1 data out")


def results(*rows):
    return "model,metric,value,unit,device\n" + "".join(f"{row},board\n" for row in rows)


def pointer(text):
    oid = hashlib.sha256(text.encode()).hexdigest()
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(text)}\n"


def allow(check, name, reason="meant"):
    return f"[[allow]]\ncheck = '{check}'\nname = '{name}'\nreason = '{reason}'\n"


def tree(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


def judged(home, old, new, config=""):
    (home / "gate.toml").write_text(f"warehouse = 'none'\n{config}")
    return gate(
        load(home / "gate.toml"), tree(home / "new", new), str(tree(home / "old", old)), None, "warning", silent
    )


def failing(verdict):
    return {(each.check, each.name) for each in verdict.failing}


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    home = tmp_path_factory.mktemp("mixed")
    mine = "-- advice: Shorten it.\nSELECT path, 'name' AS subject, len(path) > 20 AS failed, 'long' AS message"
    tree(home, {"checks/long_name.sql": f'{mine} FROM (SELECT 1), "Models"'})
    both = {"legacy.param": graph("Mystery", "old")}
    old = {
        **both,
        "broken.param": graph(),
        "cut.onnx": "<html>one</html>",
        "meant.param": graph(name="meant"),
        allowed.FILE: allow("model_refused", "broken.param"),
        "r.csv": results(
            *(f"{name},latency,10,ms" for name in (AWKWARD, "over", "under", "faster", "dropped")),
            *("top,accuracy,80,%", "steady,accuracy,80,%", "odd,wobble,5,"),
        ),
        "dated.csv": "model,metric,value,unit,measured_at\nrestated,latency,10,ms,2025-01-01\n",
    }
    new = {
        **both,
        "broken.param": graph("Mystery"),
        "meant.param": graph("Sigmoid", "meant"),
        "a_name_that_is_too_long.param": graph(name="long"),
        "absent.onnx": pointer("not here"),
        "other.mlmodel": "some bytes",
        "cut.onnx": "<html>two</html>",
        allowed.FILE: old[allowed.FILE] + allow("model_drift", "mea*") + allow("model_drift", "typo"),
        "r.csv": results(
            *(f"{AWKWARD},latency,30,ms", "over,latency,12.6,ms", "under,latency,12.4,ms", "faster,latency,5,ms"),
            *("top,accuracy,79.5,%", "steady,accuracy,79.7,%", "odd,wobble,50,"),
        ),
        "dated.csv": old["dated.csv"].replace(",10,", ",30,"),
    }
    return judged(home, old, new, "check_folders = ['checks']")


def test_only_what_is_new_and_not_allowed_fails(mixed):
    slower = (f"{AWKWARD} on board", "over on board", "top accuracy on board", "restated")
    assert failing(mixed) == {
        ("model_refused", "broken.param"),  # the base's entry for it no longer counts
        ("model_drift", "broken.param"),
        ("long_name", "a_name_that_is_too_long.param"),
        *(("series_slower", name) for name in slower),
    }
    assert [(each.name, each.allowed) for each in mixed.findings if each.allowed] == [("meant.param", "meant")]
    assert (mixed.exit_status, mixed.already_there, mixed.unused_allows) == (1, 2, ["model_drift: typo"])
    assert [move.name for move in mixed.results if move.effect == "better"] == ["faster on board"]


def test_what_cannot_be_compared_never_passes(mixed):
    assert {each.name for each in mixed.not_compared} == {
        *("absent.onnx", "other.mlmodel", "cut.onnx", "dropped on board", "odd wobble on board")
    }
    assert replace(mixed, findings=[]).exit_status == 3
    assert replace(mixed, findings=[], not_compared=[], reasons=["check x is broken"]).exit_status == 3
    assert replace(mixed, findings=[], not_compared=[]).exit_status == 0


def test_names_stay_text_in_every_format(mixed):
    page = MarkdownIt("commonmark").enable("table").render(render.markdown(mixed))
    assert "<td>&lt;b&gt;|x @\u2060all</td>" in page and "<b>" not in page
    assert all(words in page for words in ("gate failed", "10 ms", "30 ms", "no history", "Shorten it.", "<details>"))
    suite = ElementTree.fromstring(render.junit(mixed))[0]
    assert (suite.get("failures"), suite.get("errors"), suite.get("skipped")) == ("7", "5", "1")
    assert f"{AWKWARD} on board" in [case.get("name") for case in suite if case.find("failure") is not None]
    assert AWKWARD in render.text(mixed) and AWKWARD in json.dumps(render.data(mixed))


def test_a_comment_fits_github(mixed):
    causes = [replace(mixed.causes[0], title="é" * 900, lines=["é" * 900] * 50)] * 500
    page = render.markdown(replace(mixed, causes=causes, results=mixed.results * 1000))
    assert len(page.encode()) < 65_536 and "gate failed" in page and "more." in page
    assert page.count("<details>") == page.count("</details>")


@pytest.mark.parametrize("text", ["[[allow]", "x = 1", allow("a", "b", " "), "[[allow]]\ncheck = 'a'", "allow = [1]"])
def test_a_wrong_allow_file_is_named(text):
    with pytest.raises(zooaudit.UsageError, match=allowed.FILE):
        allowed.added(text.encode(), None)


def test_the_entry_that_the_gate_offers_covers_its_finding():
    name = 'a "b" [int8] \\ é'
    text = "\n".join(allowed.entry_for("series_slower", name)).replace('reason = ""', 'reason = "meant"')
    [entry] = allowed.added(text.encode(), None)
    assert entry.covers("series_slower", name) and not entry.covers("over_budget", name)


def test_a_revision_with_lfs_leaves_out_only_what_the_change_cannot_reach(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    repository = Repository(tmp_path / "work", "--quiet")
    models = {f"zoo/m{n}.param": graph(name=f"m{n}") for n in range(8)}
    large = graph(name="large")
    repository.commit({**models, "zoo/copy.param": models["zoo/m7.param"], "zoo/large.param": pointer(large)})
    repository.git("reset", "--hard")
    oid = hashlib.sha256(large.encode()).hexdigest()
    stored = f".git/lfs/objects/{oid[:2]}/{oid[2:4]}/{oid}"
    tree(
        repository.folder, {stored: large, "zoo/large.param": graph("Sigmoid", "large"), "zoo/new.param": graph("Odd")}
    )
    (repository.folder / "zoo/copy.param").unlink()
    found = zooaudit.gate("work/zoo", base="main")
    assert {(each["check"], each["name"], each["severity"]) for each in found["findings"]} == {
        ("model_drift", "large.param", "warning"),
        ("model_refused", "new.param", "error"),
        ("file_vanished", "copy.param", "note"),
    }
    assert "cannot affect them: 5 files" in " ".join(found["unchecked"])
    assert invoke(["gate", "work/zoo", "--base=--no-such"]) == 2 and "--no-such" in capsys.readouterr().err


def test_the_warehouse_is_a_base_and_tells_the_noise(zoo):
    draw = random.Random(1)
    nights = [f"2025-03-{day:02}" for day in range(1, 29)]
    rows = [f"{name},latency,{draw.gauss(10, sd):.3f},ms,board,{night}" for night in nights for name, sd in NOISES]
    zoo.put("r.csv", "model,metric,value,unit,device,measured_at\n" + "".join(f"{row}\n" for row in rows))
    zoo.put("legacy.param", graph("Mystery"))
    zoo.audit(zoo.night.replace(2025, 3, 28), mail=False)
    before = (zoo.warehouse / "zoo.duckdb").read_bytes()
    added = "jumpy,latency,14,ms,board,2025-03-29\nsteady,latency,11.5,ms,board,2025-03-29\n"
    zoo.put("r.csv", (zoo.files / "r.csv").read_text() + added)
    assert failing(gate(zoo.config, zoo.files, None, None, "warning", silent)) == {("series_slower", "steady on board")}
    assert (zoo.warehouse / "zoo.duckdb").read_bytes() == before


def random_zoo(draw):
    files = {f"m{n}.param": graph(draw.choice(("ReLU", "ReLU", "Sigmoid", "Mystery")), f"n{n}") for n in range(6)}
    files = {path: draw.choice((text, text, text, text[:30])) for path, text in files.items() if draw.random() < 0.85}
    latencies = [f"s{n},latency,{draw.choice((5, 10, 11, 13, 30))},ms" for n in range(6)]
    accuracies = [f"s{n},accuracy,{draw.choice((70, 79.8, 80))},%" for n in range(4)]
    return files | {"r.csv": results(*latencies, *accuracies)}


@pytest.mark.parametrize("seed", range(2))
def test_it_reports_what_a_second_run_would_open(zoo, seed):
    draw, budget = random.Random(seed), "[[budget]]\nmetric = 'latency'\nmax = '20 ms'"
    old, new = random_zoo(draw), random_zoo(draw)
    zoo.configure(budget)
    zoo.put_all(old)
    zoo.audit(mail=False)
    standing = (
        "SELECT check_name, if(series_id IS NULL, path, subject), severity FROM findings WHERE severity <> 'note'"
    )
    for path in old.keys() - new.keys():
        zoo.remove(path)
    zoo.put_all(new)
    zoo.audit(zoo.night + timedelta(days=7), mail=False)  # so far apart, the nightly judges a result at once too
    opened = {row for row in zoo.rows(f"{standing} AND first_run = 2") if row[0] not in LEFT_OUT}
    worsened = "SELECT incident_id FROM incident_events WHERE event = 'worsened'"
    perhaps_worse = set(zoo.rows(f"{standing} AND first_run = 1 AND incident_id IN ({worsened})"))

    found = judged(zoo.home, old, new, budget).failing
    assert len(opened) > 2
    assert {(each.check, each.name, each.severity) for each in found} - perhaps_worse == opened
