"""Tells from a file's first bytes whether it holds results, or why its numbers are not read."""

import re

from zooaudit.core.rows import Problem
from zooaudit.core.units import find_unit
from zooaudit.reading.input import Opening
from zooaudit.results import infer
from zooaudit.results.documents import delimited, json_rows, nested, pages
from zooaudit.results.documents.table import Table
from zooaudit.results.mapping import Mapping, from_settings, is_pattern
from zooaudit.results.measuring import cells
from zooaudit.results.measuring.fitting import plans_for, why_unfit
from zooaudit.results.measuring.headers import Words
from zooaudit.results.measuring.plans import Plan
from zooaudit.results.measuring.roles import CORE, bind

_RULE_BELOW = re.compile(rb"[^\n]*\n(?=[^\n]*\|)[ |:]*-[- |:]*\r?$", re.M)
_YAML = re.compile(r"""^(-[ \xa0]+)?["']?[^\s#|<=\[{][^\n:]{0,200}:([ \t\xa0]|\r?$)""", re.M)
PAGES = ("md", "markdown", "rst")
DOCUMENTS = ("json", "jsonl", "yaml", "yml", "js")
_ADVICE = "`zooaudit init` proposes a `[[results]]` block"


def first_tables(head: Opening) -> list[Table]:
    """Of CSV, TSV, JSON Lines or a JSON array."""
    if json_rows.is_json(head):
        return json_rows.top(head)
    if _RULE_BELOW.match(head.data) or head.is_binary:
        return []
    # Above a header, a comment may well list the columns.
    if head.data.startswith(b"#") and not re.match(rb"[^\n]*\n[^#\n][^\n]*\d", head.data):
        return []
    return [delimited.top(head)]


def is_long_table(head: Opening) -> bool:
    """One value a row. Many files have a `value`, so it takes a second sign."""
    mapping = from_settings(head.settings)[0]
    if mapping.is_stated:
        return False
    is_json = json_rows.is_json(head)
    if not mapping.columns and not (
        b"value" in head.data.lower() if is_json else "value" in "".join(head.header.columns)
    ):
        return False
    words = Words(head.settings)
    return any(_is_long(table, bind(table, mapping, words), head) for table in first_tables(head))


def _is_long(table: Table, plan: Plan, head: Opening) -> bool:
    if not plan.is_long or (column := plan.values[0].column) is None:
        return False
    signs = plan.exact & CORE
    units = [*(table.sample(plan.roles["unit"])[:5] if "unit" in plan.roles else ()), plan.values[0].unit or ""]
    if table.kind == "records":
        if all(isinstance(cell, dict | list) for cell in table.columns[column]):
            return False
    elif len(signs) >= 3:
        return True
    else:  # a short header could as well be a line of code, so the rows have to bear it out
        values = table.sample(column)[:5]
        is_borne_out = any(cell.lstrip("+-.")[:1].isdigit() or cells.FAILED.match(cell) for cell in values)
        if head.data.startswith(b"|") or not len(table) or not (is_borne_out or any(map(find_unit, units[:-1]))):
            return False
    if len(signs) >= 2 or any(head.settings.get(name) for name in ("columns", "unit", "metric")):
        return True
    has_model = "model" in plan.roles
    if any(map(find_unit, units)) and (has_model or not plan.context):
        return True
    return "model" in signs or (bool(signs) and not plan.context and (not has_model or "unit" not in signs))


def is_other_table(head: Opening) -> bool:
    """A table that a mapping fits, or whose headers say what it holds."""
    mappings, words = from_settings(head.settings), Words(head.settings)
    layout = json_rows.layout_of(head)
    if any(mapping.rows for mapping in mappings) or (layout == "json" and mappings[0].is_stated):
        return False
    if layout == "table" and not (len(head.header.columns) > 1 and _has_rows_like_its_header(head)):
        return False
    for table in first_tables(head):
        plans = [plan for plan in plans_for(table, mappings, words) if plan.mapping.is_stated or plan.is_plain]
        first = {name: column[0] for name, column in table.columns.items() if name not in table.inner and column}
        if plans and (plans[0].mapping.is_stated or not any(site.steps for site in infer.sites(first, words))):
            return True
    return False


def _has_rows_like_its_header(head: Opening) -> bool:
    """Cheap, since it is asked about every line near the top of every unknown file."""
    delimiter, least = head.header.delimiter.encode(), len(head.header.columns) // 2
    return any(line.count(delimiter) >= least for line in head.data.split(b"\n", 6)[1:6])


def is_document(head: Opening) -> bool:
    """JSON or YAML that a mapping is meant for."""
    mappings = from_settings(head.settings)
    if not mappings[0].is_stated or not _is_nested(head):
        return False
    names = [name for mapping in mappings for name in (*mapping.rows.split("."), *mapping.values)]
    keys = {name.rpartition(".")[2] for name in names if name and not is_pattern(name)}
    return not keys or any(key in head.text for key in keys) or bool(infer.result_keys(head.text, Words(head.settings)))


def _is_nested(head: Opening) -> bool:
    first = next((line for line in head.text.split("\n", 200) if line.strip() and line.lstrip()[0] not in "#%"), "")
    is_yaml = bool(_YAML.match(first) or first.strip() in ("---", "-")) and not pages.may_have_tables(head.text)
    return is_yaml or bool(re.match(r"\s*(\[\s*)*\{", head.text) or nested.SCRIPT.match(head.text))


def is_page(head: Opening) -> bool:
    if head.is_binary or not pages.may_have_tables(head.text):
        return False
    mappings, words = from_settings(head.settings), Words(head.settings)
    tried = [mappings, [Mapping(is_stated=False)]]  # results that a mapping misses are reported
    return any(plans_for(table, each, words) for each in tried for table in pages.tables(head.text))


def suffix_of(name: str) -> str:
    return name.removesuffix(".gz").rpartition(".")[2].lower()


def why_not_read(name: str, head: Opening) -> Problem | None:
    """About a file that no reader takes."""
    suffix = suffix_of(name)
    mappings, words = from_settings(head.settings), Words(head.settings)
    if suffix in DOCUMENTS:
        keys = infer.result_keys(head.text, words) if _is_nested(head) else []
        return _note(f"keys such as {_some(keys)} may hold results, but nothing maps them; {_ADVICE}") if keys else None
    if suffix in ("csv", "tsv"):
        tables = first_tables(head)
        if tables and mappings[0].is_stated:
            return Problem("mapping_unfit", why_unfit([(tables[0], mappings)], words), severity="error")
    elif suffix in PAGES and pages.may_have_tables(head.text):
        tables = pages.tables(head.text)
    else:
        return None
    for table in tables:
        plan = bind(table, Mapping(), words)
        names = [value.column for value in plan.values if value.column and table.sample(value.column)]
        names = [name for name in names if cells.has_fraction(table.sample(name)) or words.meaning(name).kind]
        if names:
            lack = "no column names a model" if "model" not in plan.roles else "no header names a metric or a unit"
            return _note(f"a table has numbers under {_some(names)}, but {lack}; a `[[results]]` block can map it")
    return None


def _some(names: list[str]) -> str:
    return ", ".join(name[:40] for name in names[:4])


def _note(message: str) -> Problem:
    return Problem("not_understood", message, partial=False, severity="note")
