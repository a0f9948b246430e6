"""For `init`: proposes mappings for files of results that need one, and reads a few of each family as a run would."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from zooaudit.audit.init_numbers import why_left_out
from zooaudit.audit.path_patterns import Contents, families, glob_of, literal, marked, moment_of
from zooaudit.config.patterns import globs
from zooaudit.core.arrow import to_batch
from zooaudit.core.limits import MIB, Limits
from zooaudit.core.rows import Problem
from zooaudit.reading.batches import batches, open_input
from zooaudit.reading.contract import Rejected
from zooaudit.reading.identify import Identity, identify
from zooaudit.reading.input import Input
from zooaudit.results import infer, mapping
from zooaudit.results.documents import nested, pages
from zooaudit.results.measuring.headers import Words
from zooaudit.results.measuring.roles import bind
from zooaudit.results.recognition import DOCUMENTS, first_tables, suffix_of
from zooaudit.results.rows import Measurement
from zooaudit.sources.base import Entry, Source
from zooaudit.subjects import readers

DOCUMENTS_TRIED = 200
FILES_READ = 30
FILES_COMPARED = 5
LARGEST_COMPARED = MIB // 8
BYTES_READ = 2 * MIB  # of one family, after its first two files
LARGEST_FILE = 32 * MIB
ROWS_READ = 50_000


class Block(NamedTuple):
    match: list[str]
    keys: dict[str, Any]
    files: int


@dataclass
class Preview:
    """What the first files of a family give."""

    glob: str
    files: int
    read: int = 0
    metrics: Counter[str] = field(default_factory=Counter)
    failures: int = 0
    remarks: dict[str, None] = field(default_factory=dict)
    contents: Contents = field(default_factory=Contents)


class Results:
    def __init__(self, source: Source, entries: Mapping[str, Entry]) -> None:
        self.source, self.entries, self.words = source, entries, Words({})
        self.blocks: list[Block] = []

    def identify(self, path: str) -> Identity:
        entry = self.entries[path]
        try:
            with self.source.open(entry) as raw:
                name = path.rpartition("/")[2]
                return identify(raw, entry.size, name, self._settings(path), Limits(), readers().values())
        except OSError:
            return Identity()

    def propose(self, paths: Sequence[str]) -> None:
        """For files whose numbers were not understood."""
        for family in _widest(families(paths)):
            spread = family[:: len(family) // DOCUMENTS_TRIED + 1]
            documents, tables = [], []
            for path in (path for path in spread if self.entries[path].size <= LARGEST_FILE):
                with suppress(Rejected, OSError, RecursionError), self._open(path) as opened:
                    if path.lower().removesuffix(".gz").endswith((".csv", ".tsv")):
                        tables += first_tables(opened.head)
                    elif pages.may_have_tables(opened.head.text):
                        tables += pages.tables(opened.head.text)
                    else:
                        documents.append(nested.load(opened)[0])
            found = [*infer.for_documents(documents, self.words), *infer.for_tables(tables, self.words)]
            self.blocks += [Block(self._match(family, bool(tables)), keys, len(family)) for keys in found]

    def left_out(self, paths: Sequence[str]) -> dict[str, str]:
        """Of files in which no reader saw results: those that seem to hold some, each with the reason."""
        reasons: dict[str, str] = {}
        histories: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            if suffix_of(path) in DOCUMENTS and moment_of(path) and self.entries[path].size <= LARGEST_COMPARED:
                histories[marked(path)].append(path)
        for history in list(histories.values())[:DOCUMENTS_TRIED]:
            documents = []
            for path in history[:: len(history) // FILES_COMPARED + 1]:
                with suppress(Rejected, OSError, RecursionError), self._open(path) as opened:
                    documents.append(nested.load(opened)[0])
            if reason := why_left_out(documents):
                reasons |= dict.fromkeys(history, reason)
        return reasons

    def _match(self, family: Sequence[str], are_tables: bool) -> list[str]:
        """One glob, unless it would take in files of another kind. A few documents without results do no harm."""
        glob, names = glob_of(family), {path.rpartition("/")[2] for path in family}
        others = {path for path in self.entries if globs((glob,)).fullmatch(path)} - set(family)
        are_few = 4 * len(others) <= len(family) and not any(self.identify(path).format for path in others)
        return [glob] if not others or ((len(names) == 1 or are_few) and not are_tables) else list(map(literal, family))

    def layout(self, path: str, identity: Identity) -> object:
        """Tables with the same columns are of one family."""
        with suppress(Rejected, OSError), self._open(path, identity) as opened:
            if identity.format == "measurements":
                return frozenset(self._metrics(opened))
        return identity.format

    def _metrics(self, opened: Input) -> Iterator[str | None]:
        for table in first_tables(opened.head)[:1]:
            yield from (value.metric for value in bind(table, mapping.Mapping(), self.words).values)

    def preview(self, family: Sequence[str], identities: Mapping[str, Identity]) -> Preview:
        preview, size = Preview(glob_of(family), len(family)), 0
        owners: dict[tuple[object, ...], str] = {}
        lacks, clash, scores = 0, False, True
        devices: set[str] = set()
        for path in family[:FILES_READ]:
            size += self.entries[path].size
            if preview.read >= 2 and size > BYTES_READ:
                break
            preview.read += 1
            rows = list(self._rows(path, identities[path], preview))
            lacks += all(row.model is None for row in rows)  # so do profiles, which give none
            devices |= {row.device for row in rows if row.device}
            for row in rows:
                series = (*row[1:6], row.measured_at or moment_of(path))
                clash |= owners.setdefault(series, path) != path
                scores &= row.unit in ("%", "score", None)
                preview.failures += row.value is None
                preview.metrics[row.metric] += row.value is not None
        preview.contents = Contents(2 * lacks > preview.read, clash, scores, frozenset(devices))
        return preview

    def _rows(self, path: str, identity: Identity, preview: Preview) -> Iterator[Measurement]:
        reader, count = readers()[identity.format or ""], 0
        if reader.kind != "benchmark" or (self.entries[path].size > LARGEST_FILE and reader.growth == "rewritten"):
            return
        try:
            for row_type, rows in batches(reader, self._open(path, identity), {}, self._settings(path)):
                if row_type is Problem:
                    preview.remarks |= {Problem(*row).message: None for row in rows[:20]}
                elif row_type is Measurement:
                    yield from (Measurement(**row) for row in to_batch(row_type, rows[:ROWS_READ]).to_pylist())
                    if (count := count + len(rows)) >= ROWS_READ:
                        return
        except Rejected as error:
            preview.remarks[f"{path} is not read: {error.problem.message}"] = None
        except OSError:
            return

    def _settings(self, path: str) -> dict[str, Any]:
        blocks = [block.keys for block in self.blocks if globs(tuple(block.match)).fullmatch(path)]
        return {"results": blocks} if blocks else {}

    def _open(self, path: str, identity: Identity | None = None) -> AbstractContextManager[Input]:
        entry, reader = self.entries[path], readers().get(identity.format or "") if identity else None
        opener, offset = partial(self.source.open, entry), identity.offset if identity else 0
        return open_input(opener, entry.size, Limits(), binary=bool(reader and reader.binary), offset=offset)


def _widest(found: Iterable[Sequence[str]]) -> list[list[str]]:
    """A family joins a larger one whose glob takes it in, so that one block serves both, and their later files too."""
    kept: list[list[str]] = []
    for family in sorted(found, key=len, reverse=True):
        wider = next((each for each in kept if all(map(globs((glob_of(each),)).fullmatch, family))), None)
        if wider is None:
            kept.append(list(family))
        else:
            wider += family
    return kept
