"""A branch of a git repository, read from its objects with no checkout. A remote one is mirrored in the warehouse."""

import io
import re
import stat
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote

from dulwich.errors import NotGitRepository
from dulwich.objects import ObjectID
from dulwich.refs import Ref

from zooaudit.config.loading import without_secrets
from zooaudit.config.patterns import globs
from zooaudit.config.settings import SourceConfig
from zooaudit.records.base import Problem
from zooaudit.records.ids import digest
from zooaudit.records.limits import MIB
from zooaudit.sources.base import VERSION_CONTROL, Change, Entry, Origin, SourceError, Unreachable, Versioned
from zooaudit.sources.cache import SCRATCH, Cache
from zooaudit.sources.git_objects import Objects, Step

HELD_BYTES = 4 * MIB
"""A larger blob is inflated once, to the run's cache, and read from there."""
SCHEMES = ("file", "https", "http", "ssh")
REFUSALS = {
    "broken_link": Problem("broken_link", "a link to nothing", severity="error"),
    "link_loop": Problem("link_loop", "a link that leads back to itself", severity="error"),
    "link_out": Problem("link_out", "a link out of the repository, which is never followed", severity="error"),
    "folder_link": Problem("folder_link", "a link to a folder, audited under its own path", severity="note"),
    "submodule": Problem(
        "link_out", "a submodule; add its repository as a source and `exclude` this", severity="error"
    ),
}


class Git(Versioned):
    def __init__(self, config: SourceConfig, warehouse: Path) -> None:
        self.config = config
        self.url = config.url.removeprefix("git+")
        self.is_remote = not self.url.startswith("file://")
        self.mirror = warehouse / "state" / "git" / digest(config.name, without_secrets(self.url))
        self.local = Path(unquote(self.url.removeprefix("file://").removeprefix("localhost"))).expanduser()
        self.cache = Cache(warehouse)
        self._excluded = globs(config.exclude)
        self._depth: int | None = None
        """While `history` runs, the commit that it has come to."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_objects", "_steps")}

    def list(self) -> Iterator[Entry]:
        with self._reading():
            head = self._head  # first, since it makes the mirror
            entries = self._changes(None, self._objects.commit(head).tree, set())
        yield from filter(None, entries.values())

    def open(self, entry: Entry) -> BinaryIO:
        blob_id = ObjectID(str(entry.ref).encode())
        with self._reading(Unreachable):
            objects = self._objects
        try:
            if entry.size > HELD_BYTES:
                return self.cache.open(f"blob {entry.ref}", partial(objects.copy, blob_id))
            if len(data := objects.blob(blob_id)) == entry.size:  # dulwich gives what there is of a file cut short
                return io.BytesIO(data)
        except OSError:
            raise
        except Exception:  # dulwich has no common class for a missing or damaged object
            pass
        raise OSError(f"its object {entry.ref} is missing or damaged; run `git fsck`")

    def origins(self, groups: Mapping[str, Collection[str]]) -> Mapping[str, Origin]:
        if not groups:
            return {}
        found: dict[str, Origin] = {}
        waiting: dict[str, set[str]] = {}
        for name, paths in groups.items():
            for path in paths:
                waiting.setdefault(path, set()).add(name)
        with self._reading():
            depth, target = self._depth or len(self._steps), self._objects.target
            links = {path for path in waiting if self._objects.is_link(self._steps[depth - 1].tree, path)}
            while depth and len(found) < len(groups):
                commit, at, tree = self._steps[depth - 1]
                parent = self._steps[depth - 2].tree if depth > 1 else None
                touched = {path for path, _ in self._objects.differences(parent, tree, self._skips)}
                for path in (touched | links) & waiting.keys():
                    if target(parent, path) != target(tree, path):  # a new mode is no new version
                        for name in waiting.pop(path):
                            found.setdefault(name, Origin(commit, at, depth))
                    else:
                        links.add(path)  # it may have been a link to the same bytes
                depth -= 1
        return found

    def commits(self) -> tuple[str, ...]:
        with self._reading():
            return tuple(step.commit for step in self._steps)

    def history(self, start: int) -> Iterator[Change]:
        links: set[str] = set()
        before = None
        try:
            for depth in range(start + 1, len(self.commits()) + 1):
                self._depth = depth
                commit, at, tree = self._steps[depth - 1]
                with self._reading():
                    entries = self._changes(before, tree, links)
                yield Change(Origin(commit, at, depth), entries)
                before = tree
        finally:
            self._depth = None

    def _changes(self, old: ObjectID | None, new: ObjectID, links: set[str]) -> dict[str, Entry | None]:
        """`links` is kept up to date: what a link gives can change while the link does not."""
        touched = dict(self._objects.differences(old, new, self._skips))
        links.difference_update(touched)
        links.update(path for path, node in touched.items() if node and stat.S_ISLNK(node.mode))
        targets = {path: self._objects.target(new, path) for path in sorted(touched.keys() | links)}
        return {
            path: self._entry(path, target) if target else None
            for path, target in targets.items()
            if target != self._objects.target(old, path)
        }

    def _entry(self, path: str, target: str) -> Entry:
        if target in REFUSALS:
            return Entry(path, 0, target, problem=REFUSALS[target])
        return Entry(path, self._objects.locate(ObjectID(target.encode())).size, target, target)

    def _skips(self, path: str) -> bool:
        return path.rpartition("/")[2] in VERSION_CONTROL or bool(self._excluded.fullmatch(path))

    @cached_property
    def _head(self) -> ObjectID:
        """Taken once, so that a push during the run changes nothing in it."""
        branch = self.config.branch
        if self.url.partition("://")[0] not in SCHEMES:
            raise SourceError(f"its URL must start with one of {', '.join(f'git+{each}://' for each in SCHEMES)}")
        if self.is_remote:
            head = self._fetch(self.mirror)
        else:
            names = [f"refs/heads/{branch}", f"refs/remotes/origin/{branch}"] if branch else ["HEAD"]
            heads = (self._objects.repo.refs.follow(Ref(name.encode()))[1] for name in names)
            head = next(filter(None, heads), None)
        if not head:
            raise SourceError(f"it has no branch `{branch}`" if branch else "its HEAD has no commit; set `branch`")
        return head

    @cached_property
    def _objects(self) -> Objects:
        if not self.is_remote:
            return Objects(self.local)
        if not self.mirror.exists() and (scratch := SCRATCH.get()):
            self._fetch(scratch / self.mirror.name)
            return Objects(scratch / self.mirror.name)
        return Objects(self.mirror)

    @cached_property
    def _steps(self) -> tuple[Step, ...]:
        head = self._head
        return tuple(self._objects.first_parents(head))

    def _fetch(self, mirror: Path) -> ObjectID | None:
        from zooaudit.sources.git_mirror import fetch

        return fetch(self.url, self.config.branch, mirror)

    @contextmanager
    def _reading(self, raising: type[SourceError] = SourceError) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # dulwich, zlib, urllib3 and ssh each have their own
            raise raising(f"cannot read {without_secrets(self.config.url)}: {self._cause(error)}") from None

    def _cause(self, error: Exception) -> str:
        if isinstance(error, NotGitRepository):
            return "there is no git repository"
        if isinstance(error, KeyError):
            return "an object is missing from it; run `git fsck`"
        text = without_secrets(" ".join(str(error).split())).rstrip(".") or type(error).__name__
        if login := re.match(r"https?://(?:[^/:@]*:)?([^/]+)@", self.url):
            text = text.replace(login[1], "…").replace(unquote(login[1]), "…")
        return text[:300]
