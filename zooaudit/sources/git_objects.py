"""A git repository's objects: commits along first parents, what a path holds in a tree, and blobs.

dulwich inflates a whole object to tell its size, so sizes are read here from the objects' headers, and a large blob
that is not a delta is inflated as a stream.
"""

import os
import stat
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

from dulwich.objects import Commit, ObjectID, Tree, hex_to_filename, hex_to_sha
from dulwich.pack import OFS_DELTA, REF_DELTA
from dulwich.repo import Repo

from zooaudit.records.limits import MIB

MOST_LINK_HOPS = 40
LAST_SECOND = 253_402_300_799  # of the year 9999
HEADER_BYTES = 1024  # enough for deflate's code tables and the first bytes after them


class Node(NamedTuple):
    mode: int
    id: ObjectID


class Step(NamedTuple):
    commit: str
    at: datetime
    tree: ObjectID


class Stored(NamedTuple):
    size: int
    stream: tuple[Path, int, int] | None = None
    """The file, where the zlib stream starts in it, and how many inflated bytes precede the blob's own."""


class Objects:
    def __init__(self, folder: Path) -> None:
        self.repo = Repo(folder)
        weakref.finalize(self, self.repo.close)
        self.store = self.repo.object_store
        self.tree = lru_cache(256)(self._tree)
        self._link = lru_cache(4096)(self.blob)
        self._packs = self.store.packs

    def commit(self, commit_id: ObjectID) -> Commit:
        commit = self.store[commit_id]
        assert isinstance(commit, Commit)
        return commit

    def first_parents(self, head: ObjectID) -> list[Step]:
        """Oldest first. In a shallow clone the oldest is the one at which it was cut."""
        steps, waiting, cut = [], [head], self.repo.get_shallow()
        while waiting:
            commit = self.commit(waiting[0])
            at = datetime(1970, 1, 1) + timedelta(seconds=min(max(commit.commit_time, 0), LAST_SECOND))
            steps.append(Step(waiting[0].decode(), at, commit.tree))
            waiting = [] if waiting[0] in cut else commit.parents
        return steps[::-1]

    def _tree(self, tree_id: ObjectID | None) -> dict[str, Node]:
        if tree_id is None:
            return {}
        tree = self.store[tree_id]
        assert isinstance(tree, Tree)
        return {name.decode(errors="backslashreplace"): Node(*tree[name]) for name in tree}

    def differences(
        self, old: ObjectID | None, new: ObjectID | None, skip: Callable[[str], bool], folder: str = ""
    ) -> Iterator[tuple[str, Node | None]]:
        """Each path, folders aside, that differs between two trees, with what the new one has there."""
        before, after = self.tree(old), self.tree(new)
        for name in {name for name, _ in before.items() ^ after.items()}:
            if skip(path := folder + name):
                continue
            sides = before.get(name), after.get(name)
            old_tree, new_tree = (node.id if node and stat.S_ISDIR(node.mode) else None for node in sides)
            if old_tree or new_tree:
                yield from self.differences(old_tree, new_tree, skip, f"{path}/")
            if (sides[0] and not old_tree) or (sides[1] and not new_tree):
                yield path, None if new_tree else sides[1]

    def target(self, root: ObjectID | None, path: str) -> str | None:
        """The id of the blob that a path gives, through links, or a word for why it gives none. None if absent."""
        node = self._node(root, path)
        if root is None or node is None or stat.S_ISDIR(node.mode):
            return None
        if stat.S_ISLNK(node.mode):
            return self._follow(root, path)
        return node.id.decode() if stat.S_ISREG(node.mode) else "submodule"

    def is_link(self, root: ObjectID, path: str) -> bool:
        node = self._node(root, path)
        return node is not None and stat.S_ISLNK(node.mode)

    def _node(self, root: ObjectID | None, path: str) -> Node | None:
        node = Node(stat.S_IFDIR, root) if root else None
        for name in path.split("/"):
            node = self.tree(node.id).get(name) if node and stat.S_ISDIR(node.mode) else None
        return node

    def _follow(self, root: ObjectID, path: str) -> str:
        trail, names, hops = [Node(stat.S_IFDIR, root)], path.split("/"), 0
        while names:
            name = names.pop(0)
            if not stat.S_ISDIR(trail[-1].mode):
                return "broken_link" if stat.S_ISREG(trail[-1].mode) else "link_out"
            if name == "..":
                trail.pop()
                if not trail:
                    return "link_out"
            elif name not in ("", "."):
                node = self.tree(trail[-1].id).get(name)
                if node is None:
                    return "broken_link"
                if not stat.S_ISLNK(node.mode):
                    trail.append(node)
                    continue
                text, hops = self._link(node.id).decode(errors="backslashreplace"), hops + 1
                if text.startswith("/") or hops > MOST_LINK_HOPS:
                    return "link_out" if text.startswith("/") else "link_loop"
                names = text.split("/") + names
        if stat.S_ISREG(trail[-1].mode):
            return trail[-1].id.decode()
        return "folder_link" if stat.S_ISDIR(trail[-1].mode) else "link_out"

    def blob(self, blob_id: ObjectID) -> bytes:
        return self.store.get_raw(blob_id)[1]

    def copy(self, blob_id: ObjectID, sink: BinaryIO) -> None:
        if (stream := self.locate(blob_id).stream) is None:
            sink.write(self.blob(blob_id))
            return
        file, start, header = stream
        inflater = zlib.decompressobj()
        with file.open("rb") as raw:
            raw.seek(start)
            while not inflater.eof:
                packed = inflater.unconsumed_tail or raw.read(MIB)
                block = inflater.decompress(packed, MIB)
                if not (packed or block or inflater.eof):
                    raise OSError("its object is cut short")
                sink.write(block[header:])
                header = max(header - len(block), 0)

    def locate(self, blob_id: ObjectID) -> Stored:
        raw_id = hex_to_sha(blob_id)
        try:
            for pack in self._packs:
                with suppress(KeyError):
                    return _packed(Path(pack.data.path), pack.index.object_offset(raw_id), len(raw_id))
            file = Path(os.fsdecode(hex_to_filename(os.fspath(self.store.path), blob_id)))
            with file.open("rb") as raw:
                header = zlib.decompressobj().decompress(raw.read(HEADER_BYTES), 32).partition(b"\0")[0]
            return Stored(int(header.removeprefix(b"blob ")), (file, 0, len(header) + 1))
        except (OSError, ValueError, IndexError, zlib.error):  # in an alternate, or repacked since we looked
            return Stored(len(self.blob(blob_id)))


def _packed(file: Path, offset: int, id_bytes: int) -> Stored:
    with file.open("rb") as raw:
        raw.seek(offset)
        head = raw.read(HEADER_BYTES)
    number, start = _varint(head, 0)
    kind = number >> 4 & 7
    if kind not in (OFS_DELTA, REF_DELTA):
        return Stored(number >> 7 << 4 | number & 15, (file, offset + start, 0))
    start = _varint(head, start)[1] if kind == OFS_DELTA else start + id_bytes
    delta = zlib.decompressobj().decompress(head[start:], 32)  # opens with the sizes of its base and of its result
    return Stored(_varint(delta, _varint(delta, 0)[1])[0])


def _varint(data: bytes, start: int) -> tuple[int, int]:
    """The number, lowest seven bits first, and where it ends."""
    end = start
    while data[end] & 0x80:
        end += 1
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(data[start : end + 1])), end + 1
