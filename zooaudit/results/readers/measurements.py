"""Benchmark results in any container, read by a `[[results]]` block or by what their headers say."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from zooaudit.core.rows import layout
from zooaudit.reading.contract import Reader, Rejected, Rows
from zooaudit.reading.fields import Fields
from zooaudit.reading.header import column_name
from zooaudit.reading.input import Input
from zooaudit.reading.validation import schema
from zooaudit.results import containers, recognition
from zooaudit.results.documents.json_rows import layout_of
from zooaudit.results.documents.table import Table
from zooaudit.results.documents.workbook import is_workbook
from zooaudit.results.mapping import SETTINGS, Mapping, from_settings, key
from zooaudit.results.measuring.cells import FAILED
from zooaudit.results.measuring.headers import spellings
from zooaudit.results.measuring.plans import Plan

_DATES = spellings("roles")["measured_at"]


def read_rows(source: Input) -> Rows:
    from zooaudit.results.measuring.measure import measure

    fields = Fields(schema("measurements"))
    mapped: set[str] = set()

    def observe(table: Table, plan: Plan) -> None:
        """Under our names, so that another spelling of a header is no change of format."""
        ours = {column: name for name, column in (*plan.roles.items(), *plan.identity.items())}
        if "measured_at" not in plan.exact and key(date := plan.roles.get("measured_at", "")) not in _DATES:
            ours.pop(date, None)  # it was told by its cells, and so goes by its own name
        if plan.is_long:
            ours[plan.values[0].column or ""] = "value"
        columns = {name: cells for name, cells in table.columns.items() if name not in table.inner}
        if table.kind == "text":
            names = [ours.get(name) or column_name(name) for name in columns]
            fields.observe_columns(names)
        else:
            names = [ours.get(name, name) for name in columns]
            for row in {tuple(map(type, row)): row for row in zip(*columns.values(), strict=True)}.values():
                record = dict(zip(names, row, strict=True))
                if not plan.is_long or _has_value(record):
                    fields.observe(record)
        mapped.update(() if plan.is_long else names)

    yield layout(layout_of(source.head))
    rejection = None
    try:
        yield from measure(source, partial(containers.of_rows, from_settings(source.settings)), observe)
    except Rejected as error:  # the fields may say why
        rejection = error
    yield from (field._replace(known=True) if field.name in mapped else field for field in fields.fields())
    if rejection:
        raise rejection


def _has_value(record: dict[str, object]) -> bool:
    """What a failed row holds says nothing of the format."""
    value = record.get("value")
    return value is not None and not record.get("error") and not (isinstance(value, str) and FAILED.match(value))


def _read(tables: Callable[[Sequence[Mapping], Input], Iterator[containers.Found]], source: Input) -> Rows:
    from zooaudit.results.measuring.measure import measure

    return measure(source, partial(tables, from_settings(source.settings)))


TABLE = Reader(
    format="measurements",
    kind="benchmark",
    title="a table of benchmark results",
    notes=(
        "CSV, TSV, JSON Lines or a JSON array. A long table has one `value` a row, with `model`, `device`, `metric`, "
        "`unit` and `measured_at`, of which the path may supply any; a `status` other than a pass, an `error`, an "
        "empty value or a time of zero is a failure. A wide table has a column of models and headers that name a "
        "metric or a unit. A quoted cell may span 12 lines."
    ),
    schemas=("measurements",),
    matches=recognition.is_long_table,
    last_resort=recognition.is_other_table,
    why_not_read=recognition.why_not_read,
    read=read_rows,
    version=2,
    settings=SETTINGS,
    growth="appended",
)
_OTHER = replace(TABLE, matches=lambda _: False, last_resort=None, why_not_read=None, version=1, growth="rewritten")
READERS = [
    TABLE,
    replace(
        _OTHER,
        format="measurements-document",
        title="a JSON or YAML document of results",
        notes=(
            "Read by a `[[results]]` block, which `init` proposes. YAML tags are not acted on. A document may be "
            "nested 200 deep, and its aliases may stand for 2,000,000 values. Rows of JSON have no line."
        ),
        last_resort=recognition.is_document,
        looks_further=lambda name, settings: (
            bool(settings.get("results")) and recognition.suffix_of(name) in recognition.DOCUMENTS
        ),
        loose=True,
        read=partial(_read, containers.of_document),
    ),
    replace(
        _OTHER,
        format="measurements-page",
        title="a Markdown or reStructuredText page with tables of results",
        notes=(
            "Pipe and HTML tables of Markdown; grid, simple, `list-table` and `csv-table` tables of reStructuredText. "
            "A table of results must start in the first 4 MiB. Code blocks and included files are not read."
        ),
        last_resort=recognition.is_page,
        looks_further=lambda name, _: recognition.suffix_of(name) in recognition.PAGES,
        loose=True,
        read=partial(_read, containers.of_page),
    ),
    replace(
        _OTHER,
        format="measurements-workbook",
        title="an xlsx workbook",
        notes=(
            "One table a sheet, with a header of one row among the first 13. A formula gives the value that was saved "
            "with it. The older xls format and workbooks with a password are not read."
        ),
        matches=lambda head: is_workbook(head.data),
        binary=True,
        read=partial(_read, containers.of_workbook),
    ),
]
