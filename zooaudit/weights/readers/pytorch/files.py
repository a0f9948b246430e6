"""The forms of a PyTorch file: where its pickles and its storages lie."""

import io
import struct
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeVar

from zooaudit.core.limits import MIB
from zooaudit.core.rows import Problem, layout
from zooaudit.reading.contract import Rejected, Rows
from zooaudit.reading.one_pass import OnePass
from zooaudit.weights.dtypes import stored_bytes
from zooaudit.weights.readers._checkpoint import Shared
from zooaudit.weights.readers._cursor import HEADER_BYTES, Cursor
from zooaudit.weights.readers.pytorch import imports
from zooaudit.weights.readers.pytorch.pickles import Pickles, Thing, storable
from zooaudit.weights.readers.pytorch.views import Finder, View, storage
from zooaudit.weights.rows import Tensor
from zooaudit.weights.scan import ByteOrder, Stored, scan_file

Found = TypeVar("Found")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, RuntimeError, OverflowError)


class Place(NamedTuple):
    """Of a storage."""

    size: int
    start: Callable[[], int | None]
    """Moves on to the storage and says where its data starts; None if that is compressed."""


def survey_zip(file: OnePass) -> Rows:
    yield layout("zip")
    try:
        archive = zipfile.ZipFile(file)
    except _ZIP_ERRORS:
        raise Rejected("cut_short", "the zip has no sound directory at its end: it was cut, or is damaged") from None
    entries = sorted(archive.infolist(), key=lambda entry: entry.header_offset)
    # PyTorch finds entries under the top folder, whatever their case.
    names = {entry: entry.filename.partition("/")[2].lower() for entry in entries}
    pickled = [entry for entry in entries if names[entry].endswith(".pkl")]
    if sum(entry.file_size for entry in pickled) > HEADER_BYTES:
        raise Rejected("over_limit", f"its pickles are over the limit of {HEADER_BYTES // MIB} MiB")
    roots = yield from _followed(
        lambda pickles: {names[entry]: pickles.follow(io.BytesIO(_unzipped(file, archive, entry))) for entry in pickled}
    )
    if "data.pkl" not in roots:
        raise Rejected("bad_header", "the zip has no `data.pkl` in its top folder")
    is_big_endian = any(
        names[entry] == "byteorder" and entry.file_size == 3 and _unzipped(file, archive, entry) == b"big"
        for entry in entries
    )

    def place(entry: zipfile.ZipInfo) -> Place:
        def start() -> int | None:
            file.advance(entry.header_offset)
            return _data_start(file, entry) if entry.compress_type == zipfile.ZIP_STORED else None

        return Place(entry.file_size, start)

    views = Finder(roots["data.pkl"]).views
    views = [view._replace(key=f"data/{view.key}".lower()) for view in views]
    constants = Finder(Thing(entries=["constants", roots.get("constants.pkl")])).views  # of TorchScript
    views += [view._replace(key=f"constants/{view.key}".lower()) for view in constants]
    yield from _tensors(file, views, {names[entry]: place(entry) for entry in entries}, ">" if is_big_endian else "<")


def survey_older_form(file: OnePass) -> Rows:
    """Five pickles: a magic number, a version, the system, the object, and the keys of the storages that follow."""
    yield layout("pickles")
    cursor = Cursor(file, "its pickles")
    sizes: dict[str, int] = {}

    def follow(pickles: Pickles) -> list[Any]:
        found = [pickles.follow(cursor) for _ in range(5)]
        sizes.update((each.key, each.bytes) for each in map(storage, pickles.references) if each)
        return found

    *_, root, keys = yield from _followed(follow)
    places, position = {}, cursor.position
    for key in keys.items if isinstance(keys, Thing) else ():
        if not isinstance(key, str | int) or str(key) not in sizes:
            raise Rejected("bad_tensor", "it lists a storage that its pickle does not describe")
        start, size = position + 8, sizes[str(key)]  # each begins with its number of elements
        file.require(start, size, f"the storage {storable(key)}")
        places[str(key)] = Place(size, partial(int, start))
        position = start + size
    yield from _tensors(file, Finder(root).views, places, "<")


def survey_plain_pickle(file: OnePass) -> Rows:
    yield from _followed(lambda pickles: pickles.follow(Cursor(file, "its pickle")))


def _followed(follow: Callable[[Pickles], Found]) -> Generator[Problem, None, Found]:
    """Tells of the imports even when a pickle is broken, since loading runs all that comes before the break."""
    pickles = Pickles()
    try:
        found = follow(pickles)
    except Rejected:
        yield from imports.problems(pickles.imports)
        raise
    yield from imports.problems(pickles.imports)
    return found


def _data_start(file: OnePass, entry: zipfile.ZipInfo) -> int:
    what = f"the entry {storable(entry.filename)}"
    header = file.at(entry.header_offset, 30, what)
    if not header.startswith(b"PK\x03\x04"):
        raise Rejected("bad_header", f"{what} is not where the zip's directory says")
    start: int = entry.header_offset + 30 + sum(struct.unpack("<HH", header[26:]))
    file.require(start, entry.file_size, what)
    return start


def _unzipped(file: OnePass, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """PyTorch can leave out the checksums, and then `zipfile` would refuse the entry."""
    if entry.compress_type == zipfile.ZIP_STORED:
        return file.at(_data_start(file, entry), entry.file_size)
    try:
        if entry.compress_type != zipfile.ZIP_DEFLATED:
            raise ValueError("PyTorch does not know its compression")
        with archive.open(entry) as packed:
            return packed.read(entry.file_size)
    except _ZIP_ERRORS as error:
        raise Rejected("bad_header", f"the entry {storable(entry.filename)} cannot be unpacked: {error}") from None


def _tensors(file: OnePass, views: list[View], places: Mapping[str, Place], order: ByteOrder) -> Rows:
    """`places` is in the order of the file."""
    by_storage: dict[str, list[int]] = defaultdict(list)
    for number, view in enumerate(views):
        if view.key not in places or view.offset + view.span > places[view.key].size:
            fault = "is too short for it" if view.key in places else "is missing"
            raise Rejected("bad_tensor", f"the storage of the tensor {view.name} {fault}")
        by_storage[view.key].append(number)
    tensors, shared = {}, 0
    for key, place in places.items():
        numbers = by_storage.get(key, [])
        for number, (tensor, repeated) in zip(numbers, _sized([views[n] for n in numbers], place.size), strict=True):
            tensors[number] = tensor
            shared += repeated
        dense = [number for number in numbers if views[number].is_dense]
        if dense and (start := place.start()) is not None:
            stored = [Stored(tensors[number], start + views[number].offset, views[number].span) for number in dense]
            tensors.update(zip(dense, scan_file(file, stored, order), strict=True))
    yield from (tensors[number] for number in sorted(tensors))
    yield Shared(shared)


def _sized(views: list[View], room: int) -> Iterable[tuple[Tensor, int]]:
    """Each view of one storage, with the number of its elements that repeat others. The storage's bytes count once."""
    seen = set()
    for view in views:
        whole = stored_bytes(view.dtype, view.elements)
        place = view.offset, view.span, view.elements
        size = whole and (0 if place in seen else min(whole, view.span, room))
        seen.add(place)
        room -= size or 0
        repeated = view.elements - view.elements * (size or 0) // whole if whole else 0
        yield Tensor(view.name, view.dtype, view.shape, view.elements, size), repeated
