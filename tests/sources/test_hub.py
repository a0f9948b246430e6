"""The Hugging Face Hub as a source, against a stand-in."""

import sys

import pytest
from samples.ncnn import TEXT
from support.hub import TOKEN
from support.sources import FILE_CHECKS, point_at, results, statuses

from zooaudit.config.settings import SourceConfig
from zooaudit.core.errors import UsageError
from zooaudit.sources import open_source
from zooaudit.sources.base import SourceError, Unreachable

FILES = {"net.param": TEXT, "copy of/net #2.param": TEXT, "r.csv": results(net=1), "notes.txt": "A model.\n"}


def source(tmp_path, url, **settings):
    return open_source(SourceConfig(url=url, **settings), tmp_path)


def test_a_model_lands_and_only_what_changed_is_fetched_again(zoo, hub):
    hub.put("lab/net", FILES | {"left/out.csv": results(out=1)})
    assert point_at(zoo, "hf://lab/net", "exclude = 'left'").audit(only=FILE_CHECKS).status == "complete"
    assert statuses(zoo) == dict.fromkeys(FILES, "ok") | {"notes.txt": "skipped"}
    assert len(hub.downloads) == 3  # the copy is the same download
    hub.put("lab/net", {"r.csv": results(net=2)})
    hub.downloads.clear()
    zoo.audit(only=FILE_CHECKS)
    assert (hub.downloads, zoo.one("SELECT count(*) FROM measurements")) == (["r.csv"], 2)
    assert not [file for file in zoo.warehouse.rglob("*") if file.is_file() and file.read_bytes() == TEXT.encode()]


def test_an_owner_is_all_its_models_and_one_that_is_gated_or_gone_is_told(zoo, hub, monkeypatch):
    for name in ("lab/a", "lab/b", "lab/c", "other/d"):
        hub.put(name, {"r.csv": results(**{name: 1})})
    hub.gated.add("lab/b")
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    point_at(zoo, "hf://lab").audit(only=FILE_CHECKS)
    assert statuses(zoo) == {"a/r.csv": "ok", "b/r.csv": "ok", "c/r.csv": "ok"}
    assert not [file for file in zoo.warehouse.rglob("*") if file.is_file() and TOKEN.encode() in file.read_bytes()]

    monkeypatch.delenv("HF_TOKEN")
    del hub.repositories["lab/c"]
    zoo.audit(only=FILE_CHECKS)
    assert statuses(zoo) == {"a/r.csv": "ok", "b": "rejected", "b/r.csv": "ok"}
    found = dict(zoo.rows("SELECT path, message FROM findings"))
    assert found.keys() == {"b", "c/r.csv"} and "is gated" in found["b"] and "is gone" in found["c/r.csv"]


@pytest.mark.parametrize(
    ("url", "branch", "cause"),
    [
        ("hf://lab/gated", None, "is gated"),
        ("hf://lab/gone", None, "gone or misspelt"),
        ("hf://nobody", None, "has no models"),
        ("hf://lab/net", "v2", "no such `branch`"),
        ("hf://lab/net/onnx", None, "must be hf://owner or"),
        ("hf://me:secret@lab/net", None, "must be hf://owner or"),
    ],
)
def test_a_source_that_cannot_be_listed_says_why(tmp_path, hub, url, branch, cause):
    hub.put("lab/net", FILES)
    hub.put("lab/gated", FILES)
    hub.gated.add("lab/gated")
    with pytest.raises(SourceError, match=cause):
        list(source(tmp_path, url, branch=branch).list())


def test_a_short_rate_limit_is_waited_out_and_a_long_one_is_told(tmp_path, hub):
    hub.put("lab/net", {"net.param": TEXT})
    model = source(tmp_path, "hf://lab/net")
    hub.limited = {"api": [0], "resolve": [0]}
    [entry] = model.list()
    with model.open(entry) as file:
        assert file.read() == TEXT.encode()
    hub.limited = {"api": [3600], "resolve": [3600]}
    with pytest.raises(SourceError, match="rate limit is reached for 3600 s more"):
        list(model.list())
    with pytest.raises(Unreachable, match="rate limit"):
        model.open(entry)


def test_a_download_must_have_the_listed_hash(tmp_path, hub):
    hub.put("lab/net", {"net.param": TEXT})
    hub.spoilt.add("net.param")
    model = source(tmp_path, "hf://lab/net")
    with pytest.raises(OSError, match="not what it lists"):
        model.open(*model.list())


def test_without_the_library_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    monkeypatch.delitem(sys.modules, "zooaudit.sources.hub", raising=False)
    with pytest.raises(UsageError, match=r"zooaudit\[hub\]"):
        source(tmp_path, "hf://lab/net")
