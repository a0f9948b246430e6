"""Repositories written by git itself, through `git fast-import`."""

import os
import subprocess
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import pytest

FIRST_DAY = datetime(2031, 1, 1, 18, 30)
ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class Special(NamedTuple):
    mode: str
    data: str


def link(target):
    return Special("120000", target)


class Repository:
    def __init__(self, folder, *options):
        self.folder, self.url, self.days = folder, f"git+file://{folder}", 0
        folder.mkdir()
        self.git("init", "--initial-branch=main", *(options or ["--bare"]))

    def git(self, *arguments, given=None):
        done = subprocess.run(
            ["git", "-C", self.folder, *arguments], input=given, env=os.environ | ALONE, capture_output=True, check=True
        )
        return done.stdout.decode().strip()

    def commit(self, *changes, branch="main", at=None, parents=()):
        """One commit a day for each {path: content, or None to remove it}. Returns their ids."""
        stream, parents = (
            [],
            parents or self.git("for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}").split(),
        )
        for files in changes:
            seconds = int((at or FIRST_DAY + timedelta(days=self.days)).replace(tzinfo=UTC).timestamp())
            self.days += 1
            stream.append(f"commit refs/heads/{branch}\ncommitter CI <ci@example.org> {seconds} +0900\ndata 0\n")
            stream += [f"{word} {parent}\n" for word, parent in zip(("from", "merge"), parents, strict=False)]
            parents = ()
            for path, content in files.items():
                mode, data = content if isinstance(content, Special) else ("100644", content)
                if data is None or mode == "160000":
                    stream.append(f"M 160000 {data} {path}\n" if data else f"D {path}\n")
                else:
                    stream += [f"M {mode} inline {path}\ndata {len(_bytes(data))}\n", data, "\n"]
        self.git("fast-import", "--quiet", "--force", given=b"".join(map(_bytes, stream)))
        return self.git("rev-list", "--first-parent", f"-{len(changes)}", branch).split()[::-1]


def _bytes(data):
    return data.encode() if isinstance(data, str) else data


@pytest.fixture
def repository(tmp_path, monkeypatch):
    for name, value in (ALONE | {"no_proxy": "127.0.0.1"}).items():
        monkeypatch.setenv(name, value)
    return Repository(tmp_path / "zoo.git")
