"""What was not read or not understood is never counted as compared."""

import pytest
from samples.ncnn import TEXT
from samples.tuning import record
from support.series import reasons

from zooaudit import api
from zooaudit.sources.base import Archived
from zooaudit.sources.folder import Folder

LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
CUT = '{"nodes": [{"op": "null", "name": "data", "inputs": []}, {"op": "Conv'
PROSE = "We ran the suite on the new board.\n"


def counts(zoo, only):
    summary = zoo.audit(mail=False, only=only)
    return summary.compared, summary.subjects


def test_files_that_gave_nothing_and_sources_that_are_gone_are_not_compared(zoo):
    zoo.put_all({f"{name}.param": TEXT + "\n" * n for n, name in enumerate(("kept", "spoilt", "deleted", "prose"))})
    zoo.put_all({"cut-symbol.json": CUT, "pointer.onnx": LFS})
    assert counts(zoo, ["model_drift"]) == (0, 6)
    assert counts(zoo, ["model_drift"]) == (4, 6)
    zoo.put_all({"spoilt.param": LFS})
    zoo.remove("deleted.param")
    zoo.put("prose.param", PROSE)
    assert counts(zoo, ["model_drift"]) == (1, 6)
    assert reasons(zoo, "model_drift")["its file is gone"] == 1
    zoo.files.rename(zoo.home / "unmounted")
    assert counts(zoo, ["model_drift"]) == (0, 6)
    assert reasons(zoo, "model_drift")["its source could not be read"] == 4
    (zoo.home / "unmounted").rename(zoo.files)
    assert counts(zoo, ["model_drift"]) == (1, 6)


def test_a_source_of_which_nothing_is_understood_warns(zoo):
    zoo.put("notes.txt", PROSE)
    zoo.audit(mail=False, only=["source_not_understood"])
    assert zoo.rows("SELECT category, severity FROM findings") == [("coverage", "warning")]
    zoo.put("cpu.log", record())
    zoo.audit(mail=False, only=["source_not_understood"])
    assert zoo.rows("FROM findings") == []


def test_only_the_newest_file_of_a_lineage_warns_when_it_is_skipped(zoo):
    checks = ["file_vanished", "tuning_slower"]
    zoo.configure(source="patterns = ['{date}/*']")
    zoo.put_all({"2031-01-01/cpu.log": PROSE, "2031-01-02/cpu.log": record(), "2031-01-03/notes.txt": PROSE})
    counts(zoo, checks)
    assert zoo.rows("FROM findings") == []
    for day in ("2031-01-03", "2031-01-04"):
        zoo.put(f"{day}/cpu.log", PROSE)
        assert counts(zoo, checks) == (0, 1)
        assert zoo.rows("SELECT path, incident_id FROM findings") == [(f"{day}/cpu.log", 1)]
    zoo.put("2031-01-05/cpu.log", record())
    assert (counts(zoo, checks), zoo.rows("FROM findings")) == ((1, 1), [])


def test_a_source_that_left_the_config_is_asked_about_and_then_retired(zoo):
    checks = ["source_removed", "file_vanished", "file_damaged", "model_drift"]
    (zoo.home / "lab").mkdir()
    (zoo.home / "lab/cut-symbol.json").write_text(CUT)
    (zoo.home / "lab/old.param").write_text(TEXT + "\n")
    zoo.put("net.param", TEXT)
    zoo.configure("[[source]]\nname = 'lab'\nurl = 'lab'")
    counts(zoo, checks)
    zoo.configure()
    assert counts(zoo, checks) == (1, 3)
    zoo.decide(zoo.findings("source_removed")[0]["incident_id"], "accepted")
    assert zoo.column("SELECT path FROM artifacts") == zoo.column("SELECT path FROM models") == ["net.param"]
    assert (counts(zoo, checks), zoo.rows("FROM findings")) == ((1, 1), [])
    assert zoo.one("SELECT count(*) FROM history.artifacts WHERE source = 'lab'") == 2


@pytest.mark.parametrize(
    ("new", "is_slower"), [("zoo/strict/../strict/new.log", True), ("outside.log", True), ("zoo/new.log", False)]
)
def test_diff_judges_by_the_threshold_of_the_path(zoo, new, is_slower):
    zoo.configure("[[artifact]]\nmatch = 'strict/**'\nchecks.tuning_slower.threshold = 0.02")
    zoo.put("strict/old.log", record(1))
    (zoo.home / new).write_text(record(1.05))
    assert api.diff(zoo.files / "strict/old.log", zoo.home / new, config=zoo.config_file)["regression"] == is_slower


def test_an_archived_file_is_not_compared(zoo, monkeypatch):
    def cold(*_):
        raise Archived("it is archived")

    zoo.put("known.param", TEXT)
    counts(zoo, ["model_drift"])
    zoo.put_all({"known.param": TEXT + "\n", "unseen.param": TEXT})
    monkeypatch.setattr(Folder, "open", cold)
    assert counts(zoo, ["model_drift"]) == (0, 2)
    assert reasons(zoo, "model_drift") == {"its newest file is archived": 1}
