"""The output of ncnn's benchncnn, raw or pasted under device headings. Gives a `Measurement` for each model's mean."""

import re
from itertools import chain, pairwise

from zooaudit.core.rows import Problem
from zooaudit.core.units import parse_unit
from zooaudit.reading.contract import Reader, Rejected, Rows
from zooaudit.reading.fields import Fields
from zooaudit.reading.input import Input, Opening, decode, to_json
from zooaudit.reading.tabular import COLOUR, bad_line
from zooaudit.reading.validation import schema
from zooaudit.results.readers._captions import Caption, Captions, told_apart
from zooaudit.results.readers._harness import CRASH, latency
from zooaudit.results.rows import Measurement

LONGEST_LINE = 1000
_ROW = re.compile(r"(?P<model>.+?) min = ?(?P<min>\S+) max = ?(?P<max>\S+) avg = ?(?P<avg>\S+) ?(?P<remark>.*)")
_LIKE_A_ROW = re.compile(r"(\S+ )?min =|.+? min = ?\S+ max =")
_SETTING = re.compile(r"(loop_count|num_threads|powersave|gpu_device|cooling_down) = (-?\d{1,9})", re.ASCII)
_FAILED = re.compile(r"fail|error|out of memory|oom\b", re.I)
# What ncnn itself prints when a model does not load or run. benchncnn ignores it, and prints a time all the same.
_RUN_ERROR = re.compile(
    r"(.*\bncnn ?(\( ?\d+\))? ?: )?"  # the prefix of Android's log
    r"(?P<error>(vk[A-Z]\w+ failed|compile spir-v module failed|find_(blob|layer)_index_by_name .* failed"
    r"|layer .* not exists or registered|layer (load_param|load_model|create_pipeline|upload_model) .*failed"
    r"|(ParamDict|ModelBin|parse) .*failed|load_model error|fopen .*\.(param|bin) failed"
    r"|network graph not ready|param is too old|invalid layer_count).*)"
)
_HEADING = re.compile(r"(#{1,6}) (.+)")
_NO_DEVICE = re.compile(
    r"\b(results?|bench(marks?|ncnn)|usage|output|performance)\b|\./|^(cpu|gpu|vulkan|\d+ threads?|\W*)$", re.I
)


def matches(head: Opening) -> bool:
    if b"avg =" not in head.data and b"loop_count =" not in head.data:
        return False
    lines = [line for text in decode(head.data)[0].splitlines() if (line := _tidy(text))]
    first = next((place for place, line in enumerate(lines) if _is_row(line)), None)
    if first is None:  # a run that died before its first result
        return len(lines) >= 3 and lines[0].startswith("loop_count") and all(map(_SETTING.fullmatch, lines[:3]))
    if any('"""' in line or 'R"(' in line for line in lines[:first]):  # quoted in source code
        return False
    return first <= 2 or any(map(_SETTING.fullmatch, lines[:first])) or any("ncnn" in line for line in lines[:first])


def _is_row(line: str) -> bool:
    found = _ROW.fullmatch(line)
    return bool(found and re.fullmatch(r"\d+([.,]\d+)?", found["avg"]) and '"' not in line)


def _tidy(text: str) -> str:
    return " ".join(COLOUR.sub("", text[:LONGEST_LINE]).split())


class Page:
    """Follows the Markdown around the runs to know whose they are."""

    def __init__(self) -> None:
        self.is_fenced = False
        self._title: str | None = None
        self._heading: str | None = None
        self._above: str | None = None

    @property
    def device(self) -> str | None:
        """Under a heading, the line above a fence is a remark. Outside a fence, a plain line may be any output."""
        return self._heading or ((self._above or self._title) if self.is_fenced else None)

    def see(self, line: str) -> None:
        if line.startswith(("```", "~~~")):
            self.is_fenced = not self.is_fenced
        elif not self.is_fenced:
            heading = _HEADING.fullmatch(line)
            name = (heading[2] if heading else line).strip("#*: ")
            if _NO_DEVICE.search(name):
                return
            if heading is None:
                self._above = None if name.endswith(".") else name
            elif heading[1] == "#":
                self._title, self._above = name, None
            else:
                self._heading = name


def read(source: Input) -> Rows:
    rules = schema("benchncnn")
    shape, page, captions = Fields(rules), Page(), Captions()
    run: dict[str, int] = {}
    landed: list[tuple[Measurement, Caption]] = []
    first_problem, line = None, ""
    error: str | None = None  # the first that ncnn printed since the previous row
    source.stream.seek(source.end - 1)
    has_last_line_end = source.stream.read(1) in b"\r\n"
    for (number, text), (next_number, _) in pairwise(chain(source.lines(), [(0, "")])):
        above, line = line, _tidy(text)
        if setting := _SETTING.fullmatch(line):
            run = {**({} if setting[1] == "loop_count" else run), setting[1]: int(setting[2])}
            error = None
        elif found := _RUN_ERROR.fullmatch(line):
            error = error or found["error"][:200]
        elif _LIKE_A_ROW.match(line):
            found = _ROW.fullmatch(line)
            record = {**run, **found.groupdict()} if found else {}
            violation = rules.violation(record) if found else None
            is_cut = found and not violation and _is_cut(found, has_line_end=bool(next_number) or has_last_line_end)
            if found and not violation and not is_cut:
                shape.observe(record)
                row = _measurement(number, found, run, error)._replace(device=page.device)
                landed.append((row, captions.of_run(run.get("gpu_device", -1))))
            else:
                cause = "a time is not a number" if found else "the row lacks a name, max or avg"
                if is_cut:
                    cause = "avg lacks digits that min and max have: the line seems to be cut"
                problem = bad_line(number, cause, text, violation.pointer if violation else None)
                first_problem = first_problem or problem
                yield problem
            error = None
        elif CRASH.search(line) and not page.is_fenced and page.device is None:  # on a page, it is long known
            yield Problem("cut_short", f"the run crashed, so later models were not measured: {line[:120]}", number)
        elif line:
            before = page.device
            captions.see(line, starts_paragraph=not above, is_fenced=page.is_fenced)
            page.see(line)
            if page.device != before:
                run, error = {}, None
    yield from told_apart(landed)
    yield from shape.fields()
    if not landed and first_problem:
        raise Rejected("no_usable_rows", f"no row can be used: {first_problem.message}", first_problem.line)
    if not landed:
        raise Rejected("cut_short", "the run ends before its first result: it died, or is still going")


def _times(row: re.Match[str]) -> list[str]:
    return [row[key].replace(",", ".") for key in ("min", "max", "avg")]


def _is_cut(row: re.Match[str], *, has_line_end: bool) -> bool:
    """A short avg is only a cut one if the file ends in it, or if it is too small for its row."""
    low, _, mean = times = _times(row)
    *others, decimals = (len(time.partition(".")[2]) for time in times)
    if row["remark"] or not mean[-1].isdigit():
        return False
    is_too_small = decimals < 2 and float(mean) + 10**-decimals <= float(low)
    return is_too_small or (not has_line_end and decimals < min(others))


def _measurement(line: int, row: re.Match[str], run: dict[str, int], error: str | None) -> Measurement:
    low, high, mean = map(float, _times(row))
    failure = row["remark"].strip("()") if _FAILED.search(row["remark"]) else error
    # Releases that do not print gpu_device ran on the CPU only.
    identity = {"gpu": run.get("gpu_device", -1), "powersave": run.get("powersave"), "threads": run.get("num_threads")}
    extra = {key: run.get(key) for key in ("loop_count", "cooling_down")}
    kept = {**extra, "min_ms": low, "max_ms": high, "remark": row["remark"] or None}
    return latency(line, row["model"].removesuffix(".param"), mean, parse_unit("ms"), failure)._replace(
        runtime="ncnn",
        variant=",".join(f"{key}={value}" for key, value in identity.items() if value is not None) if run else None,
        extra=to_json({key: value for key, value in kept.items() if value is not None}),
    )


READER = Reader(
    format="benchncnn",
    kind="benchmark",
    title="a benchncnn log",
    notes=(
        "Raw, or pasted into Markdown, where the heading or else the line above the code fence names the device. "
        "`avg` is the latency; threads, powersave and GPU tell series apart. Runs that would still share a series "
        "are told apart by the heading, banner or GPU name above each. A row of zeros is a failure, and so "
        "is a row below one of ncnn's own errors, such as `vkQueueSubmit failed`."
    ),
    schemas=("benchncnn",),
    matches=matches,
    read=read,
    version=2,
    loose=True,
)
