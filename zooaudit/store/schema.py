"""Builds the warehouse from each subject's `tables.sql` and `views/`, and brings an older one up to date.

Tables are private, in the schema `store`, and change only through `sql/migrations/`. Views hold no data and are
made anew whenever their SQL differs. The `--` comments of both become COMMENTs, which every SQL client shows.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.core.errors import ZooauditError
from zooaudit.core.ids import digest

_DEFINITION = re.compile(r"(?:^--.*\n)*^CREATE (TABLE|VIEW|MACRO) ([\w.]+)", re.M)
_COLUMN = re.compile(r"^\s+\"?(\w+)\"? [^-\n]*-- (.*)", re.M)
_USE = re.compile(r"\b(?:FROM|JOIN|INTO|UPDATE)\s+([\w.]+)|([\w.]+)\(", re.I)


class Definition(NamedTuple):
    kind: str
    name: str
    sql: str


@cache
def definitions() -> dict[str, Definition]:
    found = {}
    for text in (*sql.by_subject("tables").values(), *sql.folder("views").values()):
        starts = list(_DEFINITION.finditer(text))
        for start, end in zip(starts, [*(start.start() for start in starts[1:]), len(text)], strict=True):
            found[start[2]] = Definition(start[1], start[2], text[start.start() : end])
    return found


def migrations() -> dict[int, str]:
    """By the format version that each leads to: the files `002_*.sql` together take a warehouse from 1 to 2."""
    scripts: dict[int, str] = {}
    for name, text in sql.folder("migrations").items():
        version = int(name.split("_")[0])
        scripts[version] = f"{scripts.get(version, '')}{text}\n"
    return scripts


def tables() -> list[str]:
    return [each.name for each in definitions().values() if each.kind == "TABLE"]


def format_version() -> int:
    return max(migrations(), default=1)


def create(con: DuckDBPyConnection, *, only_for: Iterable[str] | None = None) -> None:
    """Creates all tables, views and macros, or only those that the queries in `only_for` use."""
    con.execute("CREATE SCHEMA IF NOT EXISTS store; CREATE SCHEMA IF NOT EXISTS history")
    names = definitions() if only_for is None else [name for query in only_for for name in _uses(query)]
    for definition in _in_order(names, set()):
        con.execute(definition.sql.replace(f"CREATE {definition.kind}", f"CREATE {definition.kind} IF NOT EXISTS", 1))


def create_named(con: DuckDBPyConnection, query: str, done: set[str]) -> None:
    """Creates all that any word of the query names, unless it is in `done`, which gains it."""
    words = re.findall(r"[\w.]+", re.sub(r'(?m)^\s*--.*|"', "", query).lower())
    names = (word.removeprefix("main.") for word in dict.fromkeys(words))
    for definition in _in_order((name for name in names if name in definitions()), done):
        con.execute(definition.sql)


def prepare(con: DuckDBPyConnection) -> None:
    """Creates or migrates the warehouse, in the caller's transaction."""
    stored = stored_version(con)
    if stored == format_version() and meta(con, "views") == _views_digest():
        return
    old_views = con.execute(
        """SELECT 'VIEW', schema_name, view_name FROM duckdb_views() WHERE NOT internal AND NOT temporary UNION
        SELECT if(function_type = 'macro', 'MACRO', 'MACRO TABLE'), schema_name, function_name
        FROM duckdb_functions() WHERE NOT internal"""
    )
    for kind, schema, name in old_views.fetchall():
        con.execute(f'DROP {kind} "{schema}"."{name}"')
    create(con, only_for=[f"FROM {table}" for table in tables()])
    for version, script in sorted(migrations().items()):
        if stored is not None and version > stored:
            con.execute(script)
    create(con)
    _comment(con)
    set_meta(con, "format_version", str(format_version()))
    set_meta(con, "views", _views_digest())
    con.execute("INSERT INTO store.meta SELECT 'id', uuid() WHERE 'id' NOT IN (SELECT key FROM store.meta)")


def stored_version(con: DuckDBPyConnection) -> int | None:
    """The warehouse's format, or None for an empty database. Raises an error if a newer release wrote it."""
    if not con.execute("FROM duckdb_tables() WHERE schema_name = 'store' AND table_name = 'meta'").fetchall():
        return None
    version = int(meta(con, "format_version") or 0)
    if version > format_version():
        raise ZooauditError(
            f"The warehouse has format {version}, from a newer zooaudit, and this one reads up to "
            f"{format_version()}; upgrade zooaudit."
        )
    return version


def meta(con: DuckDBPyConnection, key: str) -> str | None:
    rows = con.execute("SELECT value FROM store.meta WHERE key = ?", [key]).fetchall()
    return rows[0][0] if rows else None


def set_meta(con: DuckDBPyConnection, key: str, value: str) -> None:
    con.execute("DELETE FROM store.meta WHERE key = ?", [key])
    con.execute("INSERT INTO store.meta VALUES (?, ?)", [key, value])


@cache
def _views_digest() -> str:
    return digest(sql.by_subject("tables"), sql.folder("views"))


def _uses(query: str) -> list[str]:
    names = (table or call for table, call in _USE.findall(re.sub(r"--.*", "", query)))
    return [name for name in dict.fromkeys(names) if name in definitions()]


def _in_order(names: Iterable[str], done: set[str]) -> Iterator[Definition]:
    for name in names:
        if name not in done:
            done.add(name)
            yield from _in_order(_uses(definitions()[name].sql), done)
            yield definitions()[name]


@cache
def _column_comments(name: str) -> dict[str, str]:
    """The comments by column. A view inherits those that it lacks from the tables and views that it selects from."""
    definition = definitions()[name]
    if definition.kind == "TABLE":
        return dict(_COLUMN.findall(definition.sql))
    comments = dict(sql.header(definition.sql).keys)
    for used in _uses(definition.sql):
        if used != name:
            comments = _column_comments(used) | comments
    return comments


def _comment(con: DuckDBPyConnection) -> None:
    columns = con.execute(
        """SELECT if(schema_name = 'main', '', schema_name || '.') || table_name, list(column_name)
        FROM duckdb_columns() WHERE NOT internal AND schema_name <> 'store' AND database_name = current_database()
        GROUP BY ALL"""
    )
    statements = []
    for view, names in columns.fetchall():
        if view not in definitions():  # a user's table, in a warehouse restored from a published copy
            continue
        comments = _column_comments(view)
        targets = {f'COLUMN {view}."{name}"': comments[name] for name in names if name in comments}
        targets[f"VIEW {view}"] = sql.header(definitions()[view].sql).text
        statements += [f"COMMENT ON {target} IS $text${text}$text$" for target, text in targets.items()]
    con.execute(";".join(statements))
