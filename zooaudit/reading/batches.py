"""Runs a reader over an identified file and sorts what it yields."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any, BinaryIO, NamedTuple

from zooaudit.core.limits import Limits
from zooaudit.core.rows import Field, Problem, Wrapper
from zooaudit.reading.contract import Batch, Reader, Rejected, rejection_for
from zooaudit.reading.input import HEAD_BYTES, Companion, Input, Opening, decode, head_bytes, over_limit
from zooaudit.reading.unwrap import unwrapped

Opener = Callable[[], AbstractContextManager[BinaryIO]]
KEPT_WHEN_REJECTED = (Problem, Field, Wrapper)
BATCH_ROWS = 10_000


class Span(NamedTuple):
    """The whole lines between two offsets of a plain file."""

    start: int
    end: int
    first_line: int


@contextmanager
def open_input(
    opener: Opener,
    size: int,
    limits: Limits,
    *,
    binary: bool = False,
    offset: int = 0,
    span: Span | None = None,
    encoding: str | None = None,
) -> Iterator[Input]:
    if size > limits.file_bytes:
        raise over_limit("the file", "file_bytes", limits.file_bytes)
    with opener() as raw, unwrapped(raw, size, limits, binary=binary, encoding=encoding) as content:
        stream, top, end, wrappers = content
        stream.seek(top)
        above = stream.read(offset)
        if above and (title := " / ".join(filter(None, map(str.strip, decode(above)[0].splitlines())))):
            wrappers.append(Wrapper("title", title[:200]))
        head = stream.read(HEAD_BYTES)
        head += stream.read(0 if binary else head_bytes(head, limits) - HEAD_BYTES)
        source = Input(stream, top + offset, end, Opening(head), 1 + above.count(b"\n"))
        source.wrappers, source.limits = wrappers, limits
        if span:
            source.end = span.end
            if span.start > source.start:
                source.start, source.first_line, source.resumed = span.start, span.first_line, True
        yield source


def companion(opener: Opener, size: int, sha256: str, limits: Limits, encoding: str | None = None) -> Companion:
    return Companion(size, sha256, opener, lambda: open_input(opener, size, limits, encoding=encoding))


def batches(
    reader: Reader,
    opened: AbstractContextManager[Input],
    companions: Mapping[str, Companion],
    settings: Mapping[str, Any],
) -> Iterator[Batch]:
    """The file's rows in batches. `Rejected` is raised after the rows that came before it."""
    singles: dict[type, list[tuple[Any, ...]]] = {}
    rejection = None
    try:
        with opened as source:
            source.companions = companions
            source.settings = source.head.settings = {key: settings[key] for key in reader.settings if key in settings}
            singles[Wrapper] = source.wrappers  # type: ignore[assignment]  # the same list: reading may add to it
            for row in reader.read(source):
                if isinstance(row, Batch):
                    yield row
                    continue
                rows = singles.setdefault(type(row), [])
                rows.append(row)
                if len(rows) >= BATCH_ROWS:
                    yield Batch(type(row), singles.pop(type(row)))
    except (Rejected, RecursionError, MemoryError) as error:
        rejection = rejection_for(error)
    yield from (Batch(row_type, rows) for row_type, rows in singles.items() if rows)
    if rejection:
        raise rejection
