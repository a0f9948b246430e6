"""The CSV and the console table, with or without the lines about the machine above them."""

import contextlib
import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from zooaudit.core.rows import Problem
from zooaudit.reading.contract import Reader, Rejected, Rows
from zooaudit.reading.input import Input, Opening
from zooaudit.reading.tabular import COLOUR, bad_line
from zooaudit.reading.validation import schema
from zooaudit.results.readers._harness import CRASH, no_results, without_nan
from zooaudit.results.readers.google_benchmark.entries import LINE, Entry, measurements

_DATE = r"\d{2,4}[-/]\d\d[-/]\d{2,4}[-T ]\d\d:\d\d:\d\d(?:Z|[-+]\d\d:\d\d)?"
_MACHINE = re.compile(rf"({_DATE}\s+)?(Running [^\n]*\n)?Run on \(\d+ X ".encode())
_CSV_HEADER = "name,iterations,real_time,cpu_time,"
_TABLE_HEADER = r"Benchmark +Time +CPU +Iterations\b"
_TIMED = re.compile(
    r"(?P<name>\S.*?) +(?P<real_time>[\d.e+]+) (?P<time_unit>[num]?s) +(?P<cpu_time>[\d.e+]+) [num]?s +"
    r"(?P<iterations>\d+)(?: +(?P<label>.*))?"
)
_NOT_RUN = re.compile(r"(\S.*?) +(ERROR OCCURRED|SKIPPED): '(.*?)'?")
_DAMAGED = re.compile(r"\S+ +\S+ [num]?s +\S+ [num]?s\b|\S+  +[\d.]+( [num]?s?( +[\d.]+( [num]?s?)?)?)?$")
_NO_TIME = re.compile(r".+_(BigO|RMS)")
_TEXTS = ("name", "time_unit", "label", "error_message")

Parser = Callable[[str, str], Entry | None]
"""From the header and a line to its entry; None if the line is the program's own output. May raise ValueError."""


def _matches(header: re.Pattern[bytes], head: Opening) -> bool:
    return bool(header.match(head.data) or (_MACHINE.match(head.data) and header.search(head.data)))


def _read(header: str, parse: Parser, source: Input) -> Rows:
    runs: list[tuple[dict[str, str], list[Entry]]] = [({}, [])]
    problems = []
    for found in _parts(source, header, parse):
        if isinstance(found, Problem):
            problems.append(found)
        elif isinstance(found, str):
            runs.append(({"date": found}, []))
        else:
            runs[-1][1].append(found)
    if not any(entries for _, entries in runs):
        if problems:
            raise Rejected.because(problems[0])
        yield no_results("it lists no benchmarks")
    yield from problems
    for context, entries in runs:
        yield from measurements(source, entries, context)


def _parts(source: Input, header: str, parse: Parser) -> Iterator[str | Entry | Problem]:
    """Dates, each of which starts a run, and entries."""
    rules, columns = schema("google-benchmark-entry"), ""
    for number, written in source.lines():
        text = COLOUR.sub("", written).strip()[:4096]
        if re.fullmatch(_DATE, text):
            columns = ""
            yield text
        elif re.match(header, text):
            columns = text
        elif columns and text:
            try:
                entry = parse(columns, text)
            except (ValueError, csv.Error) as error:
                yield bad_line(number, str(error)[:200], text)
                continue
            if entry is None:
                if CRASH.search(text):
                    yield Problem("cut_short", f"the program crashed: {text[:120]}", number)
            elif violation := rules.violation(without_nan(entry)):
                yield bad_line(number, violation.message, text)
            else:
                yield entry | {LINE: number}


def _csv_row(header: str, text: str) -> Entry | None:
    if not re.match(r'"|[^,]+,\d*,[\d.e+-]*,', text):
        return None
    names, cells = csv.reader([header, text])
    entry: Entry = {name: cell for name, cell in zip(names, cells, strict=False) if cell}
    if verdict := entry.pop("error_occurred", "").lower():
        message = entry.get("error_message", "")
        return _not_run(entry.get("name", ""), message, is_error=verdict == "true")
    if len(cells) < len(names):
        raise ValueError(f"the row has {len(cells)} cells and the header {len(names)}")
    if "time_unit" not in entry or _NO_TIME.fullmatch(entry.get("name", "")):  # a share, or a complexity
        return None
    return _with_numbers(entry)


def _table_row(_: str, text: str) -> Entry | None:
    if found := _NOT_RUN.fullmatch(text):
        return _not_run(found[1], found[3], is_error=found[2] != "SKIPPED")
    if found := _TIMED.fullmatch(text):
        return _with_numbers({key: cell for key, cell in found.groupdict().items() if cell})
    if _DAMAGED.match(text):
        raise ValueError("the row does not have a time, a CPU time and a number of iterations")
    return None


def _not_run(name: str, message: str, *, is_error: bool) -> Entry:
    flag, key = ("error_occurred", "error_message") if is_error else ("skipped", "skip_message")
    return {"name": name, flag: True, key: message}


def _with_numbers(entry: Entry) -> Entry:
    for key in entry.keys() - _TEXTS:
        with contextlib.suppress(ValueError):  # the schema then names the cell
            entry[key] = int(entry[key]) if entry[key].isdigit() else float(entry[key])
    return entry


CSV = Reader(
    format="google-benchmark-csv",
    kind="benchmark",
    title="a CSV file of Google Benchmark",
    notes=(
        "Read like `google-benchmark`. It does not state the release, so times of several threads land as written, "
        "and rise by the number of threads with 1.9.0."
    ),
    schemas=("google-benchmark-entry",),
    matches=partial(_matches, re.compile(f"^{_CSV_HEADER}".encode(), re.M)),
    read=partial(_read, _CSV_HEADER, _csv_row),
    settings=("timezone", "date_order"),
)
CONSOLE = replace(
    CSV,
    format="google-benchmark-console",
    title="a console log of Google Benchmark",
    notes="Read like `google-benchmark-csv`. Times have about three digits, and counters stay text in `extra`.",
    matches=partial(_matches, re.compile(f"^{_TABLE_HEADER}".encode(), re.M)),
    read=partial(_read, _TABLE_HEADER, _table_row),
)
