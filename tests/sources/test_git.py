import random
import shutil
import socket
import subprocess
from datetime import datetime, timedelta
from urllib.parse import quote

import psutil
import pytest
from support.git import FIRST_DAY, Repository, Special, link
from support.git_server import PASSWORD, USER, serving
from support.sources import FILE_CHECKS, point_at, results, statuses

from zooaudit.audit.doctor import diagnose
from zooaudit.config.settings import SourceConfig
from zooaudit.sources import git_program, open_source
from zooaudit.sources.base import SourceError
from zooaudit.sources.cache import SCRATCH


def source(tmp_path, url, **settings):
    return open_source(SourceConfig(name="zoo", url=url, **settings), tmp_path / "warehouse")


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
    loose(repository, "main:d").unlink()
    assert fault(repository.url) == "an object is missing from it; run `git fsck`"


def loose(repository, name):
    object_id = repository.git("rev-parse", name)
    return repository.folder / "objects" / object_id[:2] / object_id[2:]


def test_a_missing_or_damaged_blob_costs_one_file(repository, zoo):
    repository.commit({f"{name}.csv": results(**{name: 1}) for name in ("cut", "lost", "whole")})
    loose(repository, "main:lost.csv").unlink()
    cut = loose(repository, "main:cut.csv")
    cut.chmod(0o644)
    cut.write_bytes(cut.read_bytes()[:-12])
    assert point_at(zoo, repository.url).audit(only=FILE_CHECKS).status == "incomplete"
    assert statuses(zoo) == {"cut.csv": "rejected", "lost.csv": "rejected", "whole.csv": "ok"}
    assert ["git fsck" in message for message in zoo.column("SELECT message FROM problems")] == [True, True]


def test_a_hook_s_variables_do_not_lead_to_another_repository(repository, tmp_path, monkeypatch):
    repository.commit({"a": "1"})
    for name in ("GIT_DIR", "GIT_OBJECT_DIRECTORY"):
        monkeypatch.setenv(name, str(tmp_path))
    assert contents(source(tmp_path, repository.url)) == {"a": b"1"}


def test_open_files_do_not_grow_with_the_number_of_sources(repository, tmp_path):
    repository.commit({"a": "1"})
    kept, counts = [], []
    for number in range(8):
        kept.append(source(tmp_path, f"git+file://{shutil.copytree(repository.folder, tmp_path / str(number))}"))
        assert contents(kept[-1]) == {"a": b"1"}
        counts.append(psutil.Process().num_fds())
    assert counts[-1] <= counts[3]


def test_the_doctor_says_when_git_is_missing(repository, zoo, monkeypatch):
    monkeypatch.setenv("PATH", str(zoo.home))
    (fault,) = (each for each in diagnose(point_at(zoo, repository.url).config) if each[0] == "source")
    assert "git program is not installed" in fault.message
    assert "git program is not installed" in zoo.audit(only=FILE_CHECKS).reasons[0]


@pytest.fixture
def server(repository):
    with serving(repository.folder.parent) as served:
        yield served


@pytest.fixture
def saved_logins(tmp_path, monkeypatch):
    """The file of the credential helper in the user's git config."""
    (tmp_path / "gitconfig").write_text(f"[credential]\nhelper = store --file={tmp_path / 'logins'}\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    return tmp_path / "logins"


@pytest.mark.parametrize("user", ["", f"{USER}@"])
def test_the_user_s_credential_helper_gives_the_login(repository, server, saved_logins, tmp_path, user):
    repository.commit({"a": "1"})
    url = f"git+http://{user}{server.address}/zoo.git"
    with pytest.raises(SourceError, match=r"credential helper|Authentication failed"):
        contents(source(tmp_path, url))
    saved_logins.write_text(f"http://{USER}:{quote(PASSWORD, safe='')}@{server.address}\n")
    assert contents(source(tmp_path, url)) == {"a": b"1"}


@pytest.mark.parametrize("password", [PASSWORD, quote(PASSWORD, safe="")])
def test_a_remote_is_mirrored_and_its_password_kept_nowhere(
    repository, server, saved_logins, zoo, monkeypatch, password
):
    commands, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda words, **more: commands.append(words) or start(words, **more))
    repository.commit({"r.csv": results(net=1)})
    point_at(zoo, f"git+http://{USER}:{password}@{server.address}/zoo.git").audit(only=FILE_CHECKS)
    (second,) = repository.commit({"r.csv": results(net=2)})
    assert zoo.audit(only=FILE_CHECKS).status == "complete"
    assert zoo.column("SELECT commit FROM artifacts") == [second]
    server.shutdown()
    server.server_close()
    summary = zoo.audit(only=FILE_CHECKS)
    assert summary.status == "incomplete" and statuses(zoo) == {"r.csv": "ok"}
    assert "fetch" in str(commands) and "hunter2" not in str([commands, summary, zoo.rows("FROM sources")])
    assert not [file for file in zoo.warehouse.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()]
    assert not saved_logins.exists()


def test_a_silent_server_is_given_up(repository, tmp_path, monkeypatch):
    monkeypatch.setattr(git_program, "SILENCE_S", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(SourceError, match="did not answer"):
        contents(source(tmp_path, f"git+http://127.0.0.1:{silent.getsockname()[1]}/zoo.git"))


def test_ssh_and_a_worker_with_no_mirror(repository, tmp_path, monkeypatch):
    ssh = tmp_path / "ssh"  # stands in for the connection: it runs the remote command here
    ssh.write_text('#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n')
    ssh.chmod(0o755)
    monkeypatch.setenv("GIT_SSH_COMMAND", str(ssh))
    url = f"git+ssh://git@127.0.0.1{repository.folder}"
    for text in (b"1", b"2", b"3"):
        repository.commit({"a": text}, branch="stable")
        assert contents(source(tmp_path, url, branch="stable")) == {"a": text}

    (entry,) = source(tmp_path, url, branch="stable").list()
    token = SCRATCH.set(tmp_path / "scratch")
    try:
        assert source(tmp_path / "other machine", url, branch="stable").open(entry).read() == b"3"
    finally:
        SCRATCH.reset(token)
