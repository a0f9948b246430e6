"""Resolves a query and delivers its rows in some format."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Any, TextIO

import duckdb
from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.audit.queries import VIEWS, cookbook, defaults, text_of
from zooaudit.cli._output import is_terminal, say, say_all, say_json
from zooaudit.cli._terminal import table
from zooaudit.core.errors import UsageError
from zooaudit.core.text import NOT_TEXT, to_text
from zooaudit.core.times import utc
from zooaudit.core.wording import counted, nearest

TERMINAL_ROWS = 1000
HISTORY_VIEWS = "SELECT view_name FROM duckdb_views() WHERE schema_name = 'history' ORDER BY 1"


def overview(con: DuckDBPyConnection, as_json: bool) -> None:
    views = dict(con.execute(VIEWS).fetchall())
    queries = cookbook()
    opened = Path(con.execute("SELECT path FROM duckdb_databases() WHERE NOT internal").fetchall()[0][0])
    file = opened.parents[2] / opened.name if opened.parents[1].name == "gen" else Path("WAREHOUSE", opened.name)
    if as_json:
        say_json({"views": views, "queries": queries, "database": str(file)})
        return
    for heading, entries in (("Views", views), ("Queries", queries)):
        say(heading, "bold")
        say_all(f"  {name:<24}{re.split(r'(?<=[.?]) ', text)[0]}" for name, text in entries.items())
    say("These views also exist as history.NAME, which holds their past", "bold")
    say("  " + ", ".join(name for (name,) in con.execute(HISTORY_VIEWS).fetchall()))
    say("From your own tools", "bold")
    say(f"  duckdb -readonly {file}")
    say(f"  duckdb.connect({str(file)!r}, read_only=True)")


def resolve(con: DuckDBPyConnection, query: str, params: Sequence[str]) -> tuple[str, dict[str, Any]]:
    if query.endswith(".sql") and os.path.isfile(query):  # noqa: PTH113  # Path raises for a long query
        text = _saved(Path(query))
    elif query.endswith(".sql") and len(query.split()) == 1:
        raise UsageError(f"There is no file {query}.")
    else:
        text = sys.stdin.read() if query == "-" else text_of(con, query)
    wanted, values = sql.parameters(text), defaults(con, text)
    for param in params:
        name, given, value = param.partition("=")
        if not given or name not in wanted:
            hint = nearest(name, wanted) if wanted else "."
            raise UsageError(f"`{param}` is not NAME=VALUE for a parameter of this query{hint}")
        values[name] = _typed(value, values.get(name))
    if missing := sorted(wanted - values.keys()):
        raise UsageError(f"The query needs a value for ${missing[0]}; add `-p {missing[0]}=VALUE`.")
    return text, {name: values[name] for name in wanted}


def deliver(
    con: DuckDBPyConnection, query: str, values: Mapping[str, Any], form: str | None, output: str | None
) -> None:
    suffix = Path(output or "").suffix[1:].lower()
    form = form or {"csv": "csv", "json": "json", "parquet": "parquet", "md": "markdown"}.get(suffix, "table")
    try:
        if form == "parquet":
            _parquet(con, query, values, output)
            return
        result = con.execute(query, values)
        with ExitStack() as stack:
            out = stack.enter_context(Path(output).open("w", encoding="utf-8", newline="")) if output else sys.stdout
            _text(result, form, out)
    except duckdb.Error as error:
        raise UsageError(f"{sql.cause(error)} (`zooaudit sql` lists the views)") from None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"Cannot write {output}: {error.strerror}.") from None


def _saved(file: Path) -> str:
    try:
        saved = to_text(file.read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from None
    if saved is None:
        raise UsageError(f"Cannot read {file}: {NOT_TEXT}; save it as UTF-8.")
    return saved.text


def _typed(text: str, default: Any) -> Any:
    if isinstance(default, datetime):
        try:
            return utc(datetime.fromisoformat(text))
        except ValueError:
            raise UsageError(
                f"`{text}` is not a time such as 2031-03-01T02:00, which that parameter must be."
            ) from None
    if not isinstance(default, int | float):
        return text
    try:
        return int(text) if text.isdigit() else float(text)
    except ValueError:
        raise UsageError(f"`{text}` is not a number, which that parameter must be.") from None


def _text(result: DuckDBPyConnection, form: str, out: TextIO) -> None:
    from zooaudit.cli._data import as_json, write_csv, write_markdown

    columns = [column[0] for column in result.description]
    if form == "csv":
        write_csv(out, columns, _rows(result))
    elif form == "markdown":
        write_markdown(out, columns, result.fetchall())
    elif form == "json":
        import json

        parsed = [str(column[1]) == "JSON" for column in result.description]
        cells = (zip(columns, row, parsed, strict=True) for row in _rows(result))
        rows = [
            {name: json.loads(value) if value and nested else value for name, value, nested in row} for row in cells
        ]
        out.write(as_json(rows) + "\n")
    else:
        live = is_terminal(out)
        shown = result.fetchmany(TERMINAL_ROWS) if live else result.fetchall()
        out.write("\n".join(table(columns, shown, 100 if live else None)) + "\n")
        if live:
            more = "; there are more, which --format csv gives" if result.fetchone() else ""
            say(f"({counted(len(shown), 'row')}{more})", err=True)


def _rows(result: DuckDBPyConnection) -> Iterator[tuple[Any, ...]]:
    while batch := result.fetchmany(10_000):
        yield from batch


def _parquet(con: DuckDBPyConnection, query: str, values: Mapping[str, Any], output: str | None) -> None:
    if not output and is_terminal(sys.stdout):
        raise UsageError("Parquet is not for a terminal; add `--output FILE`.")
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "rows.parquet")
        con.execute(f"COPY ({sql.unterminated(query)}\n) TO $_file (FORMAT parquet)", {**values, "_file": str(file)})
        if output:
            shutil.move(file, output)
        else:
            with file.open("rb") as written:
                shutil.copyfileobj(written, sys.stdout.buffer)
