import random
import threading
from datetime import datetime, timedelta
from wsgiref.simple_server import make_server

import pytest
from dulwich.repo import Repo
from dulwich.server import DictBackend
from dulwich.web import WSGIRequestHandlerLogger, WSGIServerLogger, make_wsgi_chain
from support.git import FIRST_DAY, Repository, Special, link
from support.sources import FILE_CHECKS, point_at, results, statuses

from zooaudit.config.settings import SourceConfig
from zooaudit.sources import git_mirror, open_source
from zooaudit.sources.base import SourceError
from zooaudit.sources.cache import SCRATCH


def source(tmp_path, url, **settings):
    return open_source(SourceConfig("zoo", url, **settings), tmp_path / "warehouse")


def contents(git):
    found = {}
    for entry in git.list():
        if entry.problem:
            found[entry.path] = entry.problem.code
            continue
        with git.open(entry) as raw:
            found[entry.path] = raw.read()
        assert entry.size == len(found[entry.path])
    return found


@pytest.mark.parametrize("storage", ["loose", "offset deltas", "id deltas", "sha256"])
def test_sizes_and_bytes_are_right_however_git_stores_them(tmp_path, monkeypatch, storage):
    monkeypatch.setattr("zooaudit.sources.git.HELD_BYTES", 1000)
    noise = random.Random(7).randbytes(300_000)
    files = {"a": noise, "d/b": noise[:200_000] + b"x", "d/e/c": b"tiny", "empty": b"", "zeros": bytes(3_000_000)}
    repository = Repository(tmp_path / "work tree", "--object-format=sha256" if storage == "sha256" else "--quiet")
    repository.commit(files)
    if storage != "loose":
        repository.git("-c", f"repack.useDeltaBaseOffset={storage != 'id deltas'}", "repack", "-adf")
    assert contents(source(tmp_path, repository.url.replace(" ", "%20"))) == files
    assert [child.name for child in repository.folder.iterdir()] == [".git"]


def test_links_and_submodules_are_accounted_for(repository, tmp_path):
    links = {"d/latest": "../v1", "via": "folder/latest", "folder": "d", "dead": "v9", "loop": "loop", "up": "../x"}
    files = {name: link(target) for name, target in (links | {"absolute": "/srv/elsewhere"}).items()}
    repository.commit(files | {"v1": "one", "lib": Special("160000", "1" * 40), "tmp/x": "left out"})
    assert contents(source(tmp_path, repository.url, exclude=("tmp/**",))) == {
        **dict.fromkeys(["v1", "d/latest", "via"], b"one"),
        **dict.fromkeys(["up", "absolute", "lib"], "link_out"),
        "folder": "folder_link",
        "dead": "broken_link",
        "loop": "link_loop",
    }


def test_an_origin_is_the_first_parent_commit_that_last_changed_the_bytes(repository, tmp_path):
    first, second, third = repository.commit(
        {"a": "1", "b": "1", "c": "1", "gone": "1", "to_b": link("b")},
        {"b": "2"},
        {"a": Special("100755", "1"), "gone": None},
    )
    (side,) = repository.commit({"c": "2"}, branch="side", parents=[first])
    (merge,) = repository.commit({"c": "2"}, parents=[third, side])
    groups = {path: [path] for path in ("a", "b", "c", "to_b")} | {"pair": ["a", "gone", "never"]}
    assert source(tmp_path, repository.url).origins(groups) == {
        "a": (first, FIRST_DAY, 1),
        "b": (second, FIRST_DAY + timedelta(days=1), 2),
        "to_b": (second, FIRST_DAY + timedelta(days=1), 2),
        "pair": (third, FIRST_DAY + timedelta(days=2), 3),
        "c": (merge, FIRST_DAY + timedelta(days=4), 4),
    }
    assert contents(source(tmp_path, repository.url, branch="side"))["b"] == b"1"


def test_a_shallow_clone_ends_where_it_was_cut(repository, tmp_path):
    _, second, _ = repository.commit({"a": "1"}, {"b": "1"}, {"b": "2"})
    repository.git("clone", "--depth=2", f"file://{repository.folder}", tmp_path / "cut")
    assert source(tmp_path, f"git+file://{tmp_path}/cut").origins({"a": ["a"]})["a"].commit == second


def test_what_the_branch_has_is_judged_whatever_its_date(repository, zoo):
    repository.commit({"r.csv": results(net=1)})
    point_at(zoo, repository.url).audit(only=FILE_CHECKS)
    (misdated,) = repository.commit({"r.csv": results(net=2)}, at=datetime(2030, 1, 1))
    zoo.audit(only=FILE_CHECKS)
    assert zoo.rows("SELECT commit, version_at, time_source FROM store.heads") == [
        (misdated, datetime(2030, 1, 1), "commit")
    ]


def test_each_fault_is_one_sentence(repository, tmp_path):
    def fault(url, **settings):
        with pytest.raises(SourceError) as caught:
            list(source(tmp_path, url, **settings).list())
        return str(caught.value).partition(": ")[2]

    assert fault(f"git+file://{tmp_path}") == "there is no git repository"
    assert fault(repository.url) == "its HEAD has no commit; set `branch`"
    repository.commit({"d/a": "1"})
    assert fault(repository.url, branch="trunk") == "it has no branch `trunk`"
    tree = repository.git("rev-parse", "main:d")
    (repository.folder / "objects" / tree[:2] / tree[2:]).unlink()
    assert fault(repository.url) == "an object is missing from it; run `git fsck`"


@pytest.fixture
def server(repository):
    with Repo(repository.folder) as repo:
        app = make_wsgi_chain(DictBackend({"/zoo.git": repo}))
        with make_server("127.0.0.1", 0, app, WSGIServerLogger, WSGIRequestHandlerLogger) as served:
            threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
            yield served
            served.shutdown()


def test_a_remote_is_mirrored_and_its_password_kept_nowhere(repository, server, zoo):
    repository.commit({"r.csv": results(net=1)})
    point_at(zoo, f"git+http://ci:hunter2@127.0.0.1:{server.server_port}/zoo.git").audit(only=FILE_CHECKS)
    (second,) = repository.commit({"r.csv": results(net=2)})
    assert zoo.audit(only=FILE_CHECKS).status == "complete"
    assert zoo.column("SELECT commit FROM artifacts") == [second]
    server.shutdown()
    server.server_close()
    summary = zoo.audit(only=FILE_CHECKS)
    assert summary.status == "incomplete" and "hunter2" not in summary.reasons[0]
    assert statuses(zoo) == {"r.csv": "ok"}
    assert not [file for file in zoo.warehouse.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()]


def test_ssh_and_a_worker_with_no_mirror(repository, tmp_path, monkeypatch):
    ssh = tmp_path / "ssh"  # stands in for the connection: it runs the remote command here
    ssh.write_text('#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n')
    ssh.chmod(0o755)
    monkeypatch.setenv("GIT_SSH_COMMAND", str(ssh))
    monkeypatch.setattr(git_mirror, "MOST_PACKS", 1)
    url = f"git+ssh://git@127.0.0.1{repository.folder}"
    for text in (b"1", b"2", b"3"):
        repository.commit({"a": text}, branch="stable")
        assert contents(source(tmp_path, url, branch="stable")) == {"a": text}
    assert len(list(tmp_path.glob("warehouse/state/git/*/objects/pack/*.pack"))) == 1

    (entry,) = source(tmp_path, url, branch="stable").list()
    token = SCRATCH.set(tmp_path / "scratch")
    try:
        assert source(tmp_path / "other machine", url, branch="stable").open(entry).read() == b"3"
    finally:
        SCRATCH.reset(token)
