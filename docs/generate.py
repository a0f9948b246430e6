"""Writes the manual's lists from the code that they describe: `make docs`. A test fails when they are stale."""

import ast
import inspect
import json
import re
import tempfile
import tomllib
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import click

import zooaudit
from zooaudit import sql
from zooaudit.checks.definitions import all_checks
from zooaudit.checks.findings import BROKEN
from zooaudit.cli import zooaudit as program
from zooaudit.config.settings import Config
from zooaudit.config.validation import json_schema
from zooaudit.store.warehouse import writing
from zooaudit.subjects import readers

ROOT = Path(__file__).parents[1]
GENERATED = re.compile(r"(<!-- `make docs` writes this: (\w+) -->\n).*?(?=<!-- end -->)", re.S)


def table(columns: Iterable[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    columns = list(columns)
    yield from ("", f"| {' | '.join(columns)} |", "|---" * len(columns) + "|")
    for row in rows:
        yield "| " + " | ".join(" ".join(str(cell or "").split()).replace("|", "\\|") for cell in row) + " |"


def code(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def formats() -> Iterator[str]:
    ordered = sorted(readers().values(), key=lambda reader: (reader.kind, reader.format))
    rows = (
        (code([r.format]), r.kind, f"{r.title[0].upper()}{r.title[1:]}. {r.notes}", code(r.settings)) for r in ordered
    )
    yield from table(("format", "kind", "what it is", "settings"), rows)


def problem_codes() -> Iterator[str]:
    rows = (
        (code([name]), "any" if file.parent.name == "reading" else file.parent.name, meaning)
        for file in ROOT.glob("zooaudit/*/problems.toml")
        for name, meaning in tomllib.loads(file.read_text()).items()
    )
    yield from table(("code", "in", "means"), sorted(rows))


def checks() -> Iterator[str]:
    ordered = sorted([*all_checks(Config(Path())), BROKEN], key=lambda check: (check.category, check.name))
    rows = (
        (code([c.name]), c.category, c.severity, c.title, code(f"{k} = {v}" for k, v in c.params.items()))
        for c in ordered
    )
    yield from table(("check", "category", "usual severity", "finds", "parameters"), rows)


def commands() -> Iterator[str]:
    def pages(command: click.Command, parent: click.Context | None) -> Iterator[str]:
        context = click.Context(command, parent, command.name, terminal_width=110, **command.context_settings)
        yield from ("", f"### {context.command_path}", "", "```text", command.get_help(context), "```")
        if isinstance(command, click.Group):
            for name in command.list_commands(context):
                yield from pages(command.get_command(context, name), context)

    yield from pages(program, None)


def config_keys() -> Iterator[str]:
    schema = json_schema()

    def table_of(rule: dict[str, Any]) -> dict[str, Any] | None:
        name = rule.get("items", rule).get("$ref", "").rpartition("/")[2]
        return schema["$defs"].get(name)

    def section(title: str, description: str, keys: dict[str, Any], under: str = "") -> Iterator[str]:
        rows = [
            (
                code([key]),
                rule["description"],
                code([] if rule.get("default") in (None, "", []) else [json.dumps(rule["default"])]),
            )
            for key, rule in keys.items()
            if not table_of(rule)
        ]
        yield from ("", f"### {title}", "", description, *table(("key", "meaning", "default"), rows))
        for key, rule in keys.items():
            if nested := table_of(rule):
                title = f"`[[{under}{key}]]`" if "items" in rule else f"`[{under}{key}]`"
                yield from section(title, rule["description"], nested["properties"], f"{under}{key}.")

    yield from section("Top level", schema["description"], schema["properties"])


def python() -> Iterator[str]:
    def usage(name: str, value: Any) -> str:
        if not inspect.isfunction(value):
            return name
        bare = [each.replace(annotation=each.empty) for each in inspect.signature(value).parameters.values()]
        return f"{name}{inspect.Signature(bare)}"

    public = {name: getattr(zooaudit, name) for name in sorted(zooaudit.__all__, key=str.istitle)}
    yield from table(("name", "meaning"), ((code([usage(*each)]), each[1].__doc__) for each in public.items()))

    body = ast.parse(inspect.getsource(zooaudit.Summary)).body[0].body
    fields = [
        (code([field.target.id]), code([ast.unparse(field.annotation)]), below.value.value)
        for field, below in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr)
    ]
    properties = [
        (code([each.name]), code([ast.unparse(each.returns)]), ast.get_docstring(each))
        for each in body
        if isinstance(each, ast.FunctionDef)
    ]
    yield from ("", "### Summary", *table(("field", "type", "meaning"), properties + fields))


def cookbook() -> Iterator[str]:
    rows = (
        (f"[`{name}`](../sql/queries/{name}.sql)", sql.header(text).text, code(sorted(sql.parameters(text))))
        for name, text in sql.folder("queries").items()
    )
    yield from table(("query", "answers", "parameters"), rows)


def dictionary() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder, writing(Path(folder)) as writer:
        views = writer.con.execute(
            """SELECT view_name, v.comment, list((column_name, data_type, c.comment) ORDER BY column_index),
                   view_name IN (SELECT view_name FROM duckdb_views() WHERE schema_name = 'history')
            FROM duckdb_views() v JOIN duckdb_columns() c ON c.table_oid = v.view_oid
            WHERE v.schema_name = 'main' AND NOT v.internal GROUP BY view_name, v.comment ORDER BY view_name"""
        ).fetchall()
    for lead, wanted in (
        ("These views also exist as `history.NAME`, which holds their past:", True),
        ("These do not exist in the schema `history`:", False),
    ):
        yield from ("", lead, "", ", ".join(f"[{name}](#{name})" for name, *_, has in views if has == wanted))
    for name, comment, columns, has_history in views:
        yield from ("", f"## {name}", "", comment + f" Its past is in `history.{name}`." * has_history)
        yield from table(("column", "type", "meaning"), ((code([n]), kind, text) for n, kind, text in columns))


LISTS = {
    each.__name__: each
    for each in (formats, problem_codes, checks, commands, config_keys, python, cookbook, dictionary)
}
PAGES = (
    *("docs/formats.md", "docs/checks.md", "docs/sql.md", "docs/reference.md"),
    *("warehouse/README.md", "schemas/config.json"),
)


def current(page: str) -> str:
    """What the page should hold: its own text, with a fresh list between each pair of marks."""
    if page == "schemas/config.json":
        return json.dumps(json_schema(), indent=1) + "\n"
    return GENERATED.sub(lambda mark: mark[1] + "\n".join(LISTS[mark[2]]()) + "\n\n", (ROOT / page).read_text())


if __name__ == "__main__":
    for name in PAGES:
        (ROOT / name).write_text(current(name))
