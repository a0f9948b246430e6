"""Files that a lead file names in its content: shards, splits and external data."""

import time

from samples.weights import matrix, onnx_with_data, safetensors, sharded
from support.sources import FILE_CHECKS, backfill, landed_rows, point_at, statuses, twin

from zooaudit import api
from zooaudit.audit import backfill as stage
from zooaudit.sources.folder import FINE_TICK_NS, Folder

SHARDS = sharded({"a": matrix(0)}, {"b": matrix(1)})
INDEX, FIRST, SECOND = SHARDS
EXTERNAL = onnx_with_data(matrix(0), "data/w.bin")
EVERYTHING = {**SHARDS, "config.json": "{}", **{f"graph/{name}": content for name, content in EXTERNAL.items()}}
QUICK = {"only": FILE_CHECKS, "mail": False}


def test_a_changed_shard_or_config_opens_no_other_file(zoo, monkeypatch):
    zoo.put_all({**SHARDS, "config.json": "{}"})
    time.sleep(2 * FINE_TICK_NS / 1e9)  # a file that was written just now has no stamp to trust
    opened, real = [], Folder.open
    monkeypatch.setattr(Folder, "open", lambda self, entry: opened.append(entry.path) or real(self, entry))
    zoo.audit(**QUICK)
    assert sorted(path for path in opened if path != "config.json") == sorted(SHARDS)

    opened.clear()
    zoo.put_all({SECOND: safetensors({"b": 0 * matrix(1)}), "config.json": '{"model_type": "bert"}'})
    zoo.audit(**QUICK)
    assert set(opened) == {SECOND, "config.json"}
    assert zoo.rows("SELECT path, name, zeros FROM tensors ORDER BY name") == [(INDEX, "a", 0), (INDEX, "b", 32)]


def test_the_index_leads_or_else_the_first_shard(zoo):
    zoo.put_all({FIRST: SHARDS[FIRST], SECOND: SHARDS[SECOND]})
    zoo.audit(**QUICK)
    assert statuses(zoo) == {FIRST: "ok", SECOND: "companion"}
    zoo.put(INDEX, SHARDS[INDEX])
    zoo.audit(**QUICK)
    assert statuses(zoo) == {INDEX: "ok", FIRST: "companion", SECOND: "companion"}
    assert (zoo.rows("SELECT path, parameters FROM models"), zoo.rows("FROM findings")) == ([(INDEX, 64)], [])
    zoo.remove(SECOND)
    zoo.audit(**QUICK)
    assert zoo.rows("SELECT path, message FROM findings") == [(INDEX, f"not read: its shard {SECOND} is missing")]
    zoo.remove(INDEX)
    zoo.put(SECOND, SHARDS[SECOND])
    zoo.audit(**QUICK)
    assert zoo.rows("SELECT path, parameters FROM models") == [(FIRST, 64)]


def test_external_data_in_a_subfolder_is_followed_but_never_out_of_the_folder(zoo):
    def verdicts():
        zoo.audit(**QUICK)
        return dict(zoo.rows("SELECT path, (loads, nans) FROM models JOIN tensors USING (path)"))

    zoo.configure(source="exclude = ['left out/data']")
    zoo.put_all(EXTERNAL)
    zoo.put_all(EXTERNAL, "left out/")
    zoo.put("up/model.onnx", onnx_with_data(matrix(0), "../data/w.bin")["model.onnx"])
    assert verdicts() == {"model.onnx": (True, 0), "left out/model.onnx": (None, None), "up/model.onnx": (False, None)}
    assert zoo.rows("SELECT path, lead_path FROM artifacts WHERE status = 'companion'") == [
        ("data/w.bin", "model.onnx")
    ]
    zoo.put("data/w.bin", b"\xff" * len(EXTERNAL["data/w.bin"]))
    assert verdicts()["model.onnx"] == (True, 32)
    zoo.remove("data/w.bin")
    assert verdicts()["model.onnx"] == (False, None)


def test_naming_a_file_does_not_hide_it_from_its_own_checks(zoo):
    zoo.put_all({INDEX: SHARDS[INDEX], FIRST: SHARDS[FIRST], SECOND: b"cos\ngetcwd\n)R."})
    zoo.audit(only=["pickle_unsafe"], mail=False)
    assert zoo.column("SELECT path FROM findings") == [SECOND]


def test_inspect_finds_them_from_any_of_the_files(zoo):
    zoo.put_all(EVERYTHING)
    for name in (INDEX, SECOND):
        assert api.inspect(str(zoo.files / name))["parameters"] == 64
    found = api.inspect(str(zoo.files / "graph/model.onnx"))
    assert (found["loads"], found["companions"]) == (True, ["data/w.bin"])


def test_a_backfill_in_slices_lands_what_a_run_does(zoo, monkeypatch):
    zoo.put_all(EVERYTHING)
    nightly = point_at(twin(zoo, "nightly"), zoo.files)
    nightly.audit(**QUICK)
    monkeypatch.setattr(stage, "SLICE_FILES", 1)
    backfill(zoo)
    assert landed_rows(zoo) == landed_rows(nightly)
    assert zoo.column("SELECT path FROM history.artifacts ORDER BY 1") == ["graph/model.onnx", INDEX]


def test_a_commit_that_changes_only_a_named_file_is_a_version_of_its_lead(zoo, repository):
    changed = {SECOND: safetensors({"b": 0 * matrix(1)}), "graph/data/w.bin": bytes(len(EXTERNAL["data/w.bin"]))}
    first, second = repository.commit(EVERYTHING, changed)
    backfill(point_at(zoo, repository.url))
    query = """SELECT a.path, commit, sum(zeros) FROM history.artifacts a JOIN history.tensors USING (version_id)
               GROUP BY a.path, commit, seq ORDER BY a.path, seq"""
    assert zoo.rows(query) == [
        (path, *each) for path in ("graph/model.onnx", INDEX) for each in ((first, 0), (second, 32))
    ]
