"""Tables, views, checks and cookbook queries, as SQL files that open with a header of comments."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_KEYED = re.compile(r"-- ([a-z_][a-z0-9_]*): (.*)")


class Header(NamedTuple):
    text: str
    """The comment lines that have no key."""
    keys: dict[str, str]
    """From the lines `-- key: value`. A line that is indented further continues the one before."""


def header(sql: str) -> Header:
    lines: list[str] = []
    for line in sql.strip().splitlines():
        if not line.startswith("--"):
            break
        if lines and line.startswith("--  "):
            lines[-1] += " " + line[2:].strip()
        else:
            lines.append(line)
    keys = {keyed[1]: keyed[2].strip() for line in lines if (keyed := _KEYED.match(line))}
    return Header(" ".join(line[2:].strip() for line in lines if not _KEYED.match(line)).strip(), keys)


@cache
def folder(name: str) -> dict[str, str]:
    """The text of each file in `NAME/` or in any subject's `NAME/`, by file name without `.sql`, in order of name."""
    root = files(__name__)
    folders = [each.joinpath(name) for each in (root, *root.iterdir())]
    found = sorted((file for each in folders if each.is_dir() for file in each.iterdir()), key=lambda file: file.name)
    return {file.name[:-4]: file.read_text(encoding="utf-8") for file in found if file.name.endswith(".sql")}


@cache
def by_subject(name: str) -> dict[str, str]:
    """The text of each `SUBJECT/NAME.sql`, by subject."""
    found = {each.name: each.joinpath(f"{name}.sql") for each in files(__name__).iterdir()}
    return {
        subject: found[subject].read_text(encoding="utf-8") for subject in sorted(found) if found[subject].is_file()
    }


def parameters(sql: str) -> set[str]:
    """The `$names` that a query asks for."""
    return set(re.findall(r"\$([A-Za-z_]\w*)\b(?!\$)", re.sub(r"--.*|'[^']*'", "", sql)))


def defaults(sql: str) -> dict[str, Any]:
    """From the header line `-- params: name = value, ...`, whose values are TOML. ValueError if they are not."""
    import tomllib

    return dict(tomllib.loads(f"params = {{ {header(sql).keys.get('params', '')} }}")["params"])


def unterminated(sql: str) -> str:
    """Without its last semicolon, so that it can be a subquery."""
    return re.sub(r";(\s|--[^\n']*)*\Z", "", sql)


def run(con: "DuckDBPyConnection", script: str, values: Mapping[str, object]) -> list[tuple[Any, ...]]:
    """Gives each statement the values that it asks for, and returns the rows of the last."""
    rows = []
    for statement in con.extract_statements(script):
        rows = con.execute(statement, {name: values[name] for name in statement.named_parameters}).fetchall()
    return rows


def cause(error: Exception) -> str:
    """What DuckDB says of a query that failed, on one line and without its excerpt of the query."""
    return " ".join(str(error).split("\n\nLINE")[0].split())
