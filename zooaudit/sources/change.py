"""The two sides of a change: a folder, and that folder at a git revision."""

import re
import stat
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from zooaudit.config.settings import SourceConfig
from zooaudit.core.errors import UsageError, ZooauditError
from zooaudit.sources.base import Entry, Origin
from zooaudit.sources.folder import Folder
from zooaudit.sources.git import Git
from zooaudit.sources.git_program import GitError, run

LONGEST_POINTER = 1024
_POINTER = re.compile(rb"version https://git-lfs\S+\n.*?oid sha256:([0-9a-f]{64})\n", re.S)


class Side(Folder):
    """A folder that stands in for a source. Two files in two folders can have one size and time, so it marks stamps."""

    mark = ""

    def entry(self, path: str, *, is_link: bool = False) -> Entry | None:
        entry = super().entry(path, is_link=is_link)
        return entry and self._marked(entry)

    def as_opened(self, entry: Entry, raw: BinaryIO) -> Entry:
        return self._marked(super().as_opened(entry, raw))

    def text(self, path: str) -> bytes | None:
        """The bytes of a small file, whether or not the config takes it."""
        try:
            return (self.root / path).read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise UsageError(f"Cannot read {self.root / path}: {error.strerror}.") from None

    def _marked(self, entry: Entry) -> Entry:
        return entry._replace(stamp=entry.stamp and self.mark + entry.stamp)


class Revision(Git):
    """A folder of a work tree, as a commit has it.

    A file that git finds unchanged is taken from the work tree. It has the same stamp on both sides, so it is read
    only once. And it is the real file, also if the commit has a Git LFS pointer.
    """

    def __init__(self, folder: Side, revision: str, warehouse: Path) -> None:
        top = next((each for each in (folder.root, *folder.root.parents) if (each / ".git").exists()), None)
        if top is None:
            raise UsageError(f"There is no folder {revision}, and {folder.root} is in no git repository.")
        self._folder, self._top = folder, top
        self._prefix = "".join(f"{part}/" for part in folder.root.relative_to(top).parts).encode()
        self.differing: set[str] = set()
        """After `list`: the paths at which the work tree may differ from the commit."""
        self.ignored: Sequence[str] = []
        """After `list`: the files that git does not keep, which count as the same on both sides."""
        try:
            self._common = top / self._git("rev-parse", "--git-common-dir").decode().strip()
            found = self._git("cat-file", "--batch-check", given=f"{revision}^{{commit}}\n".encode())
        except GitError as error:
            raise ZooauditError(f"Cannot read the revision {revision} in {top}: {error}.") from None
        if not (commit := re.fullmatch(r"(\w+) commit \d+\n", found.decode(errors="replace"))):
            raise UsageError(f"There is no folder {revision}, and no such revision in {top}; in CI, fetch it first.")
        self.commit = commit[1]
        settings: SourceConfig = replace(folder.config, url=f"git+file://{quote(str(self._common))}")
        super().__init__(settings, warehouse)

    def list(self) -> Iterator[Entry]:
        with self._reading():
            options = "--name-only", "-z", "--no-renames", "--no-relative", "--ignore-submodules=none"
            scope = "--", self._prefix.decode() or "."
            named = self._git("diff", *options, self.commit, *scope)
            named += self._git("ls-files", "-z", "--others", "--exclude-standard", *scope)
            differing = {raw.removeprefix(self._prefix).decode(errors="backslashreplace") for raw in named.split(b"\0")}
            # What a link leads to can change while the link does not.
            nodes = self._head_nodes
            stored = {path: node for path, node in nodes.items() if path in differing or stat.S_ISLNK(node.mode)}
            entries = [self._resolved(self._entry(self.commit, path, node)) for path, node in stored.items()]
        folders = tuple(f"{path.rstrip('/')}/" for path in differing if path and (self._folder.root / path).is_dir())
        same = [
            entry
            for entry in self._folder.list()
            if entry.path not in differing and entry.path not in stored and not entry.path.startswith(folders)
        ]
        self.differing = {path for path in differing | stored.keys() if path and self.config.takes(path.rstrip("/"))}
        self.ignored = [entry.path for entry in same if entry.path not in nodes]
        yield from (*entries, *same)

    def open(self, entry: Entry) -> BinaryIO:
        if _is_blob(entry):
            return super().open(entry)
        return self._folder.open(entry)  # a Git LFS object has an absolute path

    def as_opened(self, entry: Entry, raw: BinaryIO) -> Entry:
        return entry if _is_blob(entry) else self._folder.as_opened(entry, raw)

    def origins(self, groups: Mapping[str, Collection[str]]) -> Mapping[str, Origin]:
        return {}

    def text(self, path: str) -> bytes | None:
        with self._reading():
            found = self._describe(f"{self.commit}:".encode() + self._prefix + path.encode())
            return self._git("cat-file", "blob", found[0]) if found[1:2] == ("blob",) else None

    def _resolved(self, entry: Entry) -> Entry:
        """For a Git LFS pointer, its file, if this clone has it."""
        if entry.problem or entry.size > LONGEST_POINTER:
            return entry
        with self.open(entry) as blob:
            pointer = _POINTER.match(blob.read())
        name = pointer[1].decode() if pointer else ""
        file = self._common / "lfs" / "objects" / name[:2] / name[2:4] / name
        return Entry(entry.path, file.stat().st_size, name, str(file)) if file.is_file() else entry

    def _path(self, raw: bytes) -> str | None:
        return super()._path(raw.removeprefix(self._prefix)) if raw.startswith(self._prefix) else None

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        place = "-C", str(self._top), f"--work-tree={self._top}", "--literal-pathspecs"
        return run(self._top / ".git", *place, *arguments, given=given)

    @cached_property
    def _head(self) -> str:
        return self.commit


def _is_blob(entry: Entry) -> bool:
    """A blob's id is both its stamp and what opens it."""
    return entry.ref is not None and entry.ref == entry.stamp
