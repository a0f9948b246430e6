"""A reader for each file of `results/mappings/`, which holds `[[results]]` blocks and the keys that recognise a format.

title, notes   for the formats page
recognise      lists of keys, any one of which a file must have in full: the columns of a table or of rows of JSON, or
               paths such as `benchmarks.stats.median`, in which lists take no step and `*` is any text
schemas        optional: one for the whole document (or for the header of a table), and one for each row
settings       optional: settings that the tool's output needs, such as its `timezone`
may_be_open    optional: the tool leaves its JSON array open when a run fails
version        optional: as `Reader.version`
"""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.resources import files
from typing import Any

from zooaudit.core.rows import Problem
from zooaudit.reading.contract import Reader, Rejected, Rows
from zooaudit.reading.fields import Fields
from zooaudit.reading.input import Input, Opening, to_json
from zooaudit.reading.tabular import bad_line
from zooaudit.reading.validation import schema
from zooaudit.results import containers
from zooaudit.results.documents import json_rows, nested, pages
from zooaudit.results.mapping import Mapping, from_block, key, pattern
from zooaudit.results.readers._harness import key_paths, no_results, without_nan

SETTINGS = ("results", "metrics", "units", "higher_is_better", "date_order", "timezone", "decimal")


@dataclass(frozen=True, kw_only=True)
class BuiltIn:
    title: str
    notes: str
    recognise: list[list[str]]
    results: list[dict[str, Any]]
    schemas: Sequence[str] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    may_be_open: bool = False
    version: int = 1

    def matches(self, head: Opening) -> bool:
        if not any(all(_last_word(name) in head.data for name in names) for names in self.recognise):
            return False
        if _is_json(head):
            paths = key_paths(head, with_lists=False)
            found = [[any(map(pattern(name).fullmatch, paths)) for name in names] for names in self.recognise]
        else:
            columns = set(map(key, head.header.columns))
            found = [[key(name) in columns for name in names] for names in self.recognise]
        return any(map(all, found))

    def read(self, source: Input) -> Rows:
        """A user's own blocks for the file take the place of the built-in ones."""
        from zooaudit.results.measuring.measure import measure

        source.settings = {**source.settings, **self.settings}
        mappings = [from_block(block) for block in source.settings.get("results") or self.results]
        if not _is_json(source.head):
            yield from self._checked(dict.fromkeys(filter(None, source.head.header.written), ""))
            is_page = pages.may_have_tables(source.head.text)
            yield from measure(source, partial(containers.of_page if is_page else containers.of_rows, mappings))
        elif self.may_be_open:
            yield from measure(
                source, lambda each: containers.paired(json_rows.tables(each, may_be_open=True), mappings)
            )
        else:
            found: list[containers.Found] = []
            yield from self._validated(source, mappings, found)
            if any(isinstance(each, Problem) or each[0].columns for each in found):
                yield from measure(source, lambda _: found)
            else:
                yield no_results("it lists no benchmarks")

    def _checked(self, document: Any) -> Rows:
        for rules in map(schema, self.schemas[:1]):
            fields = Fields(rules)
            fields.observe(document)
            yield from fields.fields()
            if violation := rules.violation(without_nan(document)):
                raise Rejected.because(violation)

    def _validated(self, source: Input, mappings: list[Mapping], found: list[containers.Found]) -> Iterator[Any]:
        """Yields the fields, and adds the tables to `found`. A bad row costs that row alone."""
        document, _ = nested.load(source)
        yield from self._checked(document)
        for mapping in mappings:
            records = containers.records(mapping, document)
            for rules in map(schema, self.schemas[1:] if not source.settings.get("results") else ()):
                fields, good = Fields(rules, mapping.rows.replace(".*", "[]")), []
                for record in records:
                    fields.observe(record.fields)
                    if violation := rules.violation(without_nan(record.fields), under=record.pointer):
                        text = to_json(record.fields).decode()
                        found.append(bad_line(0, violation.message, text, violation.pointer)._replace(line=None))
                    else:
                        good.append(record)
                yield from fields.fields()
                records = good
            found += containers.of_found(mapping, records)


def _is_json(head: Opening) -> bool:
    return json_rows.is_json(head) or bool(nested.SCRIPT.match(head.text))


def _last_word(name: str) -> bytes:
    return max(name.rpartition(".")[2].split("*"), key=len).encode()


def _reader(name: str, text: str) -> Reader:
    built_in = BuiltIn(**tomllib.loads(text))
    reader = Reader(
        format=name,
        kind="benchmark",
        title=built_in.title,
        notes=built_in.notes,
        schemas=(*built_in.schemas, "measurements"),
        matches=built_in.matches,
        read=built_in.read,
        version=built_in.version,
    )
    return replace(reader, settings=tuple(name for name in SETTINGS if name not in built_in.settings))


_FILES = [file for file in files("zooaudit.results").joinpath("mappings").iterdir() if file.name.endswith(".toml")]
READERS = [_reader(file.name.removesuffix(".toml"), file.read_text(encoding="utf-8")) for file in _FILES]
