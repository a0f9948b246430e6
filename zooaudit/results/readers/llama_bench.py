"""llama.cpp's llama-bench, as JSON, JSON Lines, CSV or Markdown."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from zooaudit.core.rows import Problem
from zooaudit.core.units import parse_unit
from zooaudit.reading import tabular
from zooaudit.reading.contract import Reader, Rejected, Rows
from zooaudit.reading.input import Input, Opening, to_json
from zooaudit.reading.validation import schema
from zooaudit.results.documents import json_rows, pages
from zooaudit.results.documents.table import as_text
from zooaudit.results.measuring.times import Clock
from zooaudit.results.readers._harness import is_mapped, key_paths, model_of, no_results, result, variant

Row = dict[str, str]
_HEADER = re.compile(r"^\| *model *\|.*\| *test *\| *t/s *\|", re.M)
_ABOVE_RULE = re.compile(r"^(.*)\n\|[-:| ]+\r?$", re.M)
_IN_MARKDOWN = {
    "model": "model_type",
    "backend": "backends",
    "threads": "n_threads",
    "ngl": "n_gpu_layers",
    "t/s": "avg_ts",
    "sm": "split_mode",
    "nkvo": "no_kv_offload",
    "fa": "flash_attn",
    "mmap": "use_mmap",
    "dio": "use_direct_io",
    "embd": "embeddings",
    "nopo": "no_op_offload",
    "noh": "no_host",
    "dev": "devices",
    "ts": "tensor_split",
    "ot": "tensor_buft_overrides",
    "size": "model_size",
    "params": "model_n_params",
}
_DEFAULTS = {
    "n_batch": "2048",
    "n_ubatch": "512",
    "type_k": "f16",
    "type_v": "f16",
    "n_gpu_layers": "99 999 -1",
    "cpu_mask": "0x0",
    "poll": "50",
    "split_mode": "layer",
    "flash_attn": "0 -1 auto",
    "devices": "auto",
    "tensor_split": "0.00",
    "tensor_buft_overrides": "none",
    "use_mmap": "1",
    **dict.fromkeys(("cpu_strict", "n_cpu_moe", "main_gpu", "no_kv_offload", "embeddings", "no_op_offload"), "0"),
}
"""A setting is a label only where it is not at its default, so a series goes on when a release adds the setting."""
_NO_SETTING = re.compile(
    r"(build|model|avg|stddev|samples|test)(_.*)?|[cg]pu_info|backends|n_(prompt|gen|depth|threads)"
)


def matches(head: Opening) -> bool:
    if b"avg_ts" not in head.data or is_mapped(head):
        return False
    if json_rows.layout_of(head) == "table":
        return {"avg_ts", "n_prompt"} <= set(head.header.columns)
    names = key_paths(head, with_lists=False) | {name for table in json_rows.top(head) for name in table.columns}
    return {"avg_ts", "n_prompt"} <= names


def is_markdown(head: Opening) -> bool:
    """A page with other tables, or with headings between its tables, is left to the reader of pages."""
    if b"t/s" not in head.data or is_mapped(head) or not (first := _HEADER.search(head.text)):
        return False
    if "```" in head.text or re.search(r"^#+ ", head.text[first.end() :], re.M):
        return False
    return pages.may_have_tables(head.text) and all(map(_HEADER.match, _ABOVE_RULE.findall(head.text)))


def read(source: Input) -> Rows:
    rules, clock, unit = schema("llama-bench"), Clock(), parse_unit("tokens/s")
    problems: list[Problem] = []
    rows: list[tuple[int, Row, int | None]] = []
    for found in _rows(source):
        if isinstance(found, Problem):
            problems.append(found)
            continue
        line, row = found
        try:
            if violation := rules.violation(row):
                raise ValueError(violation.message)
            rows.append((line, row, clock.micros(row["test_time"]) if row.get("test_time") else None))
        except ValueError as error:
            problems.append(tabular.bad_line(line, str(error), to_json(row).decode()))
    if not rows and problems:
        raise Rejected.because(problems[0])
    yield from problems if rows else [no_results("it lists no tests")]
    varied = _varied([row for _, row, _ in rows])
    for line, row, measured_at in sorted(rows, key=lambda each: each[0]):
        labels = {name: row[name] for name in row if name in varied or _is_changed(name, row[name])}
        labels |= {"test": _test(row), "threads": row.get("n_threads", ""), "backend": row.get("backends", "")}
        is_on_gpu = row.get("gpu_info") and row.get("n_gpu_layers") != "0"
        yield result("token_throughput", float(row["avg_ts"]), unit)._replace(
            line=line,
            model=model_of(row.get("model_filename")) or row.get("model_type"),
            device=row.get("gpu_info" if is_on_gpu else "cpu_info") or None,
            variant=variant(labels),
            measured_at=measured_at,
            runtime_version=f"b{row['build_number']}" if row.get("build_number") else None,
            extra=to_json({name: cell for name, cell in row.items() if not name.startswith(("samples_", "avg_ts"))}),
        )


def _is_changed(name: str, cell: str) -> bool:
    return name in _DEFAULTS and cell not in _DEFAULTS[name].split()


def _varied(rows: list[Row]) -> set[str]:
    """The settings that we do not know, and that one build was run with several values of."""
    seen = defaultdict(set)
    for row in rows:
        for name in row.keys() - _DEFAULTS.keys():
            if not _NO_SETTING.fullmatch(name) and not re.fullmatch(r"\d+\.\d+|\[.*", row[name]):
                seen[name, row.get("build_commit")].add(row[name])
    return {name for (name, _), cells in seen.items() if len(cells) > 1}


def _test(row: Row) -> str:
    """As in the Markdown table, without spaces: pp512+tg128@d64."""
    if "test" in row:
        return row["test"].replace(" ", "")
    counts = (("pp", "n_prompt"), ("+tg", "n_gen"), ("@d", "n_depth"))
    return "".join(mark + row[name] for mark, name in counts if row.get(name, "0") != "0").lstrip("+")


def _rows(source: Input) -> Iterator[tuple[int, Row] | Problem]:
    """With the names of the JSON, and cells as the CSV writes them."""
    if _HEADER.search(source.head.text):
        yield from _markdown_rows(source)
    elif json_rows.layout_of(source.head) == "table":
        yield from tabular.Table(source)
    else:
        for table in json_rows.tables(source, may_be_open=True):
            if isinstance(table, Problem):
                yield table
                continue
            for place, line in enumerate(table.lines):
                yield line or 0, {name: _cell(cells[place]) for name, cells in table.columns.items()}


def _cell(value: Any) -> str:
    return as_text(int(value) if isinstance(value, bool) else value)


def _markdown_rows(source: Input) -> Iterator[tuple[int, Row] | Problem]:
    names: list[str] = []
    waiting: list[tuple[int, Row]] = []  # for the build, which stands below the table
    for number, text in source.lines():
        cells = [cell.strip() for cell in text.strip().strip("|").split("|")]
        if _HEADER.match(text):
            names = [_IN_MARKDOWN.get(cell, cell) for cell in cells]
        elif build := re.match(r"build: (\w+) \((\d+)\)", text):
            yield from ((line, row | {"build_commit": build[1], "build_number": build[2]}) for line, row in waiting)
            waiting = []
        elif re.match(r"\w+: error: ", text):
            yield tabular.bad_line(number, f"the run failed: {text[:200]}", text)
        elif text.startswith("|") and text.strip("|-: "):
            if len(cells) != len(names) or not text.rstrip().endswith("|"):
                yield tabular.bad_line(number, f"the row does not have the {len(names)} cells of the header", text)
                continue
            row = dict(zip(names, cells, strict=True))
            row["avg_ts"], _, row["stddev_ts"] = map(str.strip, row.get("avg_ts", "").partition("±"))
            waiting.append((number, row))
    yield from waiting


READER = Reader(
    format="llama-bench",
    kind="benchmark",
    title="a llama-bench report",
    notes=(
        "JSON, JSON Lines, CSV or Markdown. `token_throughput` of each test, such as `pp512`. Threads, the backend and "
        "settings that are not at their default tell series apart. The GPU, or else the CPU, is the device. Markdown "
        "has no device, date or file name. The finished tests of a run that failed land."
    ),
    schemas=("llama-bench",),
    matches=matches,
    last_resort=is_markdown,
    read=read,
)
