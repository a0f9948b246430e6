"""`zooaudit init`: looks at the names and first bytes of a zoo's files, and proposes path patterns for them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from zooaudit.config.patterns import DATE, pattern
from zooaudit.config.settings import SourceConfig
from zooaudit.core.errors import UsageError
from zooaudit.core.limits import Limits
from zooaudit.reading.identify import identify
from zooaudit.reading.input import HEAD_BYTES, Opening
from zooaudit.sources import open_source
from zooaudit.sources.base import Entry, Source, SourceError
from zooaudit.subjects import readers

MOST_FILES = 20_000
_DATE = re.compile(rf"(?<!\d)(?=20\d\d){DATE}(?!\d)")
# Only dotted numbers: the v2 of mobilenet_v2 names an architecture, not a version of a file.
_VERSION = re.compile(r"(?<![A-Za-z0-9.])v(\d+(?:\.\d+)+)(?![0-9A-Za-z])")
_DEVICE = re.compile(
    r"cpu|gpu|npu|tpu|pixel|galaxy|iphone|jetson|orin|xavier|rpi|rasp|snapdragon|kirin|xeon|epyc|ryzen|graviton|rtx|gtx"
    r"|ascend|^[avhl]\d{2,3}\b|^t4\b|^rk\d{4}|^m\d\b|arm64|aarch64|x86",
    re.I,
)
_RUNTIME = re.compile(
    r"ncnn|tflite|onnx(runtime)?|ort|tvm|trt|tensorrt|mxnet|(py)?torch|mindspore|openvino|coreml", re.I
)


class Proposal(NamedTuple):
    pattern: str
    files: int
    example: str


class Survey(NamedTuple):
    files: int
    sampled: bool
    formats: dict[str, int]
    patterns: list[Proposal]
    graphs: list[str]
    tables: dict[str, tuple[str, ...]]
    """Tables that are in no known format, with their columns: perhaps results under other headers."""


def survey(settings: SourceConfig, scratch: Path) -> Survey:
    source = open_source(settings, scratch)
    try:
        entries = sorted((entry for entry in source.list() if not entry.problem), key=lambda entry: entry.path)
    except SourceError as error:
        raise UsageError(f"There is no zoo to look at: {error}.") from None
    formats, tables = {}, {}
    for entry in entries[:: len(entries) // MOST_FILES + 1]:
        format_id, columns = _look(source, entry)
        if format_id:
            formats[entry.path] = format_id
        elif len(columns) > 1 and re.search(r"\.[ct]sv$", entry.path, re.I):
            tables[entry.path] = columns
    kinds = {path: readers()[format_id].kind for path, format_id in formats.items()}
    graphs = [path for path, kind in kinds.items() if kind == "graph"]
    profile_folders = {path.rpartition("/")[0] for path, kind in kinds.items() if kind == "profile"}
    tables = {path: columns for path, columns in tables.items() if path.rpartition("/")[0] not in profile_folders}
    models = {re.split(r"-symbol|\.(?!\d)", path.rpartition("/")[2])[0] for path in graphs}
    proposals = sorted(
        _proposals({**dict.fromkeys(tables, "benchmark"), **kinds}, models), key=lambda each: -each.files
    )
    counts = dict(Counter(formats.values()).most_common())
    return Survey(len(entries), len(entries) >= MOST_FILES, counts, proposals, graphs, tables)


def _look(source: Source, entry: Entry) -> tuple[str | None, tuple[str, ...]]:
    try:
        with source.open(entry) as raw:
            identity = identify(raw, entry.size, entry.path.rpartition("/")[2], {}, Limits(), readers().values())
            raw.seek(0)
            return identity.format, () if identity.format else Opening(raw.read(HEAD_BYTES)).header.columns
    except OSError:
        return None, ()


def _proposals(kinds: dict[str, str], models: set[str]) -> Iterator[Proposal]:
    """Paths with a date or version in the same place share a pattern, in which the folders that differ are captured."""
    groups: dict[tuple[object, ...], dict[str, list[str]]] = defaultdict(dict)
    for path, kind in kinds.items():
        marked = _VERSION.sub("v{version}", _DATE.sub("{date}", _literal(path)))
        steps = marked.split("/")
        if "{date}" in marked or "{version}" in marked:
            shape = tuple(_generalised(step) if "{" in step else None for step in steps)
            top = steps[0] if len(steps) > 1 else ""
            groups[kind in ("benchmark", "profile"), top, shape][path] = steps
    for (are_results, _, _), members in groups.items():
        columns = list(zip(*members.values(), strict=True))
        named: list[str] = []
        for place, values in enumerate(columns):
            is_folder = place < len(columns) - 1
            named.append(_step(set(values), models, named, capture=bool(are_results) and is_folder))
        text = "/".join(named)
        matched = [path for path in members if pattern(text).regex.fullmatch(path)]
        if len(matched) > 1 or (matched and "{date}" in text):
            yield Proposal(text, len(matched), matched[0])


def _step(values: set[str], models: set[str], earlier: list[str], *, capture: bool) -> str:
    first = min(values)
    if "{" in first:
        return first if len(values) == 1 else _generalised(first)
    if capture:
        guesses = (("model", models.__contains__), ("runtime", _RUNTIME.fullmatch), ("device", _DEVICE.search))
        for name, fits in guesses:
            if f"{{{name}}}" not in earlier and _mostly(map(fits, values)):
                return f"{{{name}}}"
    if len(values) == 1:
        return first
    return f"{{folder{len(earlier) + 1}}}" if capture else "*"


def _generalised(step: str) -> str:
    """`cuda_v{version}.log` is `*_v{version}.log`."""
    return re.sub(r"^[^{]+?(?=[-_.]v?\{)", "*", step)


def _literal(path: str) -> str:
    return re.sub(r"[*?\[({]", lambda found: f"[{found[0]}]" if found[0] != "{" else "?", path)


def _mostly(verdicts: Iterable[object]) -> bool:
    votes = [bool(verdict) for verdict in verdicts]
    return 2 * sum(votes) >= len(votes)
