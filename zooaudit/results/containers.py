"""The tables of a file in each container, paired with the mappings that may fit them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from zooaudit.core.rows import Problem
from zooaudit.reading.input import Input
from zooaudit.results.documents import delimited, json_rows, nested, pages
from zooaudit.results.documents.table import Record, Table, of_records
from zooaudit.results.mapping import Mapping

Found = tuple[Table, Sequence[Mapping]] | Problem
"""A table with the mappings that may fit it, or what a container could not read."""


def paired(tables: Iterable[Table | Problem], mappings: Sequence[Mapping]) -> Iterator[Found]:
    return (table if isinstance(table, Problem) else (table, mappings) for table in tables)


def of_rows(mappings: Sequence[Mapping], source: Input) -> Iterator[Found]:
    """CSV, TSV, JSON Lines or a JSON array."""
    container = delimited if json_rows.layout_of(source.head) == "table" else json_rows
    return paired(container.tables(source), mappings)


def of_page(mappings: Sequence[Mapping], source: Input) -> Iterator[Found]:
    return paired(pages.tables(source.decode(source.read()), source.first_line), mappings)


def of_workbook(mappings: Sequence[Mapping], source: Input) -> Iterator[Found]:
    from zooaudit.results.documents import workbook

    return paired(workbook.tables(source), mappings)


def of_document(mappings: Sequence[Mapping], source: Input) -> Iterator[Found]:
    document, problems = nested.load(source)
    yield from problems
    for mapping in mappings:
        yield from of_found(mapping, records(mapping, document))


def records(mapping: Mapping, document: Any) -> list[Record]:
    return list(nested.find(document, mapping.rows, mapping.names))


def of_found(mapping: Mapping, found: list[Record]) -> Iterator[Found]:
    """With no rows there is one table of nothing, so that the mapping can be reported."""
    return paired(of_records(found, nested.keys_of(mapping.rows)) or [Table("records", {}, [])], [mapping])
