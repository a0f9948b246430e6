"""A branch of a git repository, read from its objects with no checkout. A remote one is mirrored in the warehouse."""

import io
import re
import stat
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cached_property, partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import unquote

from zooaudit.config.loading import without_secrets
from zooaudit.config.settings import SourceConfig
from zooaudit.core.ids import digest
from zooaudit.core.limits import MIB
from zooaudit.core.rows import Problem
from zooaudit.sources.base import VERSION_CONTROL, Change, Entry, Origin, SourceError, Unreachable, Versioned
from zooaudit.sources.cache import SCRATCH, Cache
from zooaudit.sources.git_mirror import fetch, without_password
from zooaudit.sources.git_program import GitError, cat_file, missing_object, run

HELD_BYTES = 4 * MIB
"""A larger blob is unpacked once, to the run's cache, and read from there."""
LAST_SECOND = 253_402_300_799  # of the year 9999
SCHEMES = ("file", "https", "http", "ssh")
_BROKEN_LINK = Problem("broken_link", "a link to nothing", severity="error")
NOT_FILES = {
    "dangling": _BROKEN_LINK,
    "notdir": _BROKEN_LINK,
    "loop": Problem("link_loop", "a link that leads back to itself", severity="error"),
    "symlink": Problem("link_out", "a link out of the repository, which is never followed", severity="error"),
    "tree": Problem("folder_link", "a link to a folder, audited under its own path", severity="note"),
    "commit": Problem("link_out", "a submodule; add its repository as a source and `exclude` this", severity="error"),
}
"""By git's word for what a path leads to."""


class Node(NamedTuple):
    """What a commit has at a path: a file, a link or a submodule."""

    mode: int
    id: str
    raw_path: bytes


Edits = dict[str, tuple[Node | None, Node | None]]
"""By path: what was there before a commit, and after it."""


class Git(Versioned):
    def __init__(self, config: SourceConfig, warehouse: Path) -> None:
        self.config = config
        self.url = config.url.removeprefix("git+")
        self.is_remote = not self.url.startswith("file://")
        self.mirror = warehouse / "state" / "git" / digest(config.name, without_secrets(self.url))
        self.cache = Cache(warehouse)
        self._replayed: tuple[int, dict[str, Node]] | None = None
        """While `history` runs: how many commits it has passed, and the links of the last one."""

    def __getstate__(self) -> dict[str, Any]:
        """Workers only open files, and may find the repository in another place."""
        dropped = ("_repository", "_commits", "_head_nodes")
        return {name: value for name, value in vars(self).items() if name not in dropped} | {"_replayed": None}

    def list(self) -> Iterator[Entry]:
        with self._reading():
            entries = [self._entry(self._head, path, node) for path, node in self._head_nodes.items()]
        yield from entries

    def open(self, entry: Entry) -> BinaryIO:
        with self._reading(Unreachable):
            copy = partial(cat_file(self._repository, "--batch").copy, str(entry.ref))
        try:
            if entry.size > HELD_BYTES:
                return self.cache.open(f"blob {entry.ref}", copy)
            copy(data := io.BytesIO())
        except GitError as error:
            raise Unreachable(f"cannot read {without_secrets(self.config.url)}: {error}") from None
        data.seek(0)
        return data

    def origins(self, groups: Mapping[str, Collection[str]]) -> Mapping[str, Origin]:
        if not groups:
            return {}
        found: dict[str, Origin] = {}
        waiting: dict[str, set[str]] = {}
        for name, paths in groups.items():
            for path in paths:
                waiting.setdefault(path, set()).add(name)
        with self._reading():
            count, links = self._replayed or (len(self._commits), _links(self._head_nodes))
            links = dict(links)
            for origin, edits in self._edits(range(count - 1, -1, -1)):
                parent = self._commits[origin.order - 2].commit  # not used for the first, which only adds files
                # What a link leads to can change while the link does not.
                for path in (edits.keys() | links.keys()) & waiting.keys():
                    old, new = edits.get(path) or (links[path], links[path])
                    if self._target(parent, old) != self._target(origin.commit, new):  # a new mode is no new version
                        for name in waiting.pop(path):
                            found.setdefault(name, origin)
                    links.pop(path, None)
                    links |= _links({path: old})
                if len(found) == len(groups):
                    break
        return found

    def commits(self) -> tuple[str, ...]:
        with self._reading():
            return tuple(origin.commit for origin in self._commits)

    def history(self, start: int) -> Iterator[Change]:
        listing: dict[str, Entry | None] = {}
        links: dict[str, Node] = {}
        try:
            with self._reading():
                for origin, edits in self._edits(range(start, len(self._commits))):
                    nodes = {path: new for path, (_, new) in edits.items()}
                    if origin.order == start + 1:
                        nodes = {**self._nodes(origin.commit)}
                    nodes = {**links, **nodes}
                    links = _links(nodes)
                    entries = {path: node and self._entry(origin.commit, path, node) for path, node in nodes.items()}
                    changed = {path: entries[path] for path in sorted(entries) if entries[path] != listing.get(path)}
                    listing |= changed
                    self._replayed = origin.order, links
                    yield Change(origin, changed)
        finally:
            self._replayed = None

    def _nodes(self, commit: str) -> dict[str, Node]:
        listed = run(self._repository, "ls-tree", "-r", "-z", "--full-tree", commit)
        found = re.findall(rb"(\d+) \w+ (\w+)\t([^\0]+)\0", listed)
        return {path: Node(int(mode, 8), name.decode(), raw) for mode, name, raw in found if (path := self._path(raw))}

    def _edits(self, positions: range) -> Iterator[tuple[Origin, Edits]]:
        """Of the commits at these positions. Git is asked about few at first, since the caller may soon stop."""
        size = 1
        while some := positions[:size]:
            pairs = (" ".join(each.commit for each in self._commits[max(n - 1, 0) : n + 1][::-1]) for n in some)
            options = "--stdin", "--always", "--root", "-r", "-z", "--no-renames", "--ignore-submodules=none"
            output = run(self._repository, "diff-tree", *options, given="\n".join([*pairs, ""]).encode())
            by_commit: dict[str, Edits] = {}
            words = iter(output.split(b"\0")[:-1])
            for word in map(bytes.decode, words):
                if not word.startswith(":"):
                    edits = by_commit[word] = {}
                elif path := self._path(raw := next(words)):
                    old_mode, new_mode, old_id, new_id, _ = word[1:].split()
                    old, new = Node(int(old_mode, 8), old_id, raw), Node(int(new_mode, 8), new_id, raw)
                    edits[path] = old if old.mode else None, new if new.mode else None
            yield from ((self._commits[n], by_commit[self._commits[n].commit]) for n in some)
            positions, size = positions[size:], min(4 * size, 256)

    def _path(self, raw: bytes) -> str | None:
        """None for a path that is left out."""
        path = raw.decode(errors="backslashreplace")
        return path if VERSION_CONTROL.isdisjoint(path.split("/")) and self.config.takes(path) else None

    def _target(self, commit: str, node: Node | None) -> str | None:
        """The id of the blob that a node leads to, or git's word for what it leads to instead."""
        if node is None or stat.S_ISREG(node.mode):
            return node.id if node else None
        if not stat.S_ISLNK(node.mode):
            return "commit"
        if b"\n" in node.raw_path:  # git takes one name per line
            return "dangling"
        words = self._describe(f"{commit}:".encode() + node.raw_path)
        return words[1] if words[1:] and words[1] != "blob" else words[0]

    def _entry(self, commit: str, path: str, node: Node) -> Entry:
        target = str(self._target(commit, node))
        if problem := NOT_FILES.get(target):
            return Entry(path, 0, target, problem=problem)
        if target == "missing" or len(words := self._describe(target.encode())) < 3:
            message = f"it cannot be read: {missing_object(node.id)}"
            return Entry(path, 0, None, problem=Problem("unreadable", message, severity="error"))
        return Entry(path, int(words[2]), target, target)

    def _describe(self, name: bytes) -> tuple[str, ...]:
        return tuple(cat_file(self._repository, "--batch-check", "--follow-symlinks").describe(name))

    @cached_property
    def _head(self) -> str:
        """Taken once, so that a push during the run changes nothing in it."""
        branch = self.config.branch
        if self.url.partition("://")[0] not in SCHEMES:
            raise GitError(f"its URL must start with one of {', '.join(f'git+{each}://' for each in SCHEMES)}")
        if self.is_remote:
            head = fetch(self.url, branch, self.mirror)
        else:
            names = [f"refs/heads/{branch}", f"refs/remotes/origin/{branch}"] if branch else ["HEAD"]
            lines = run(self._repository, "cat-file", "--batch-check", given="\n".join([*names, ""]).encode())
            head = next(iter(re.findall(r"(?m)^(\w+) commit \d+$", lines.decode())), None)
        if not head:
            raise GitError(f"it has no branch `{branch}`" if branch else "its HEAD has no commit; set `branch`")
        return head

    @cached_property
    def _head_nodes(self) -> dict[str, Node]:
        return self._nodes(self._head)

    @cached_property
    def _commits(self) -> tuple[Origin, ...]:
        """Along first parents, oldest first. In a shallow clone the oldest is the one at which it was cut."""
        head = self._head  # first, since it makes the mirror
        lines = run(self._repository, "rev-list", "--first-parent", "--reverse", "--timestamp", head, "--")
        return tuple(
            Origin(commit, datetime(1970, 1, 1) + timedelta(seconds=min(int(seconds), LAST_SECOND)), order)
            for order, (seconds, commit) in enumerate(map(str.split, lines.decode().splitlines()), 1)
        )

    @cached_property
    def _repository(self) -> Path:
        if not self.is_remote:
            folder = Path(unquote(self.url.removeprefix("file://").removeprefix("localhost"))).expanduser().absolute()
            return folder / ".git" if (folder / ".git").exists() else folder
        if not self.mirror.exists() and (scratch := SCRATCH.get()):
            fetch(self.url, self.config.branch, scratch / self.mirror.name)
            return scratch / self.mirror.name
        return self.mirror

    @contextmanager
    def _reading(self, raising: type[SourceError] = SourceError) -> Iterator[None]:
        try:
            yield
        except (GitError, OSError) as error:
            raise raising(f"cannot read {without_secrets(self.config.url)}: {self._cause(str(error))}") from None

    def _cause(self, text: str) -> str:
        if "not a git repository" in text:
            return "there is no git repository"
        if re.search(r"Could not read [0-9a-f]{40}|unable to read tree|not a tree object", text):
            return "an object is missing from it; run `git fsck`"
        if "terminal prompts disabled" in text:
            return "the server asks for a login; set up a git credential helper for this user"
        return without_password(without_secrets(text), self.url)[:300] or "git failed and gave no reason"


def _links(nodes: Mapping[str, Node | None]) -> dict[str, Node]:
    return {path: node for path, node in nodes.items() if node and stat.S_ISLNK(node.mode)}
