"""Proposes path patterns for `init`: dates and versions, and the parts of a path that tell results apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from zooaudit.config.patterns import DATE, pattern
from zooaudit.core.vocabulary import kind_of_name, words_of

_DATE = re.compile(rf"(?<!\d)(?=20\d\d){DATE}(?!\d)")
# Only dotted numbers: the v2 of mobilenet_v2 names an architecture, not a version of a file.
_VERSION = re.compile(r"(?<![A-Za-z0-9.])v(\d+(?:\.\d+)+)(?![0-9A-Za-z])")
_SPARE_NAMES = ("variant", "suite", "group", "case")


class Proposal(NamedTuple):
    pattern: str
    files: int
    example: str


class Contents(NamedTuple):
    """What some result files hold, taken together."""

    lack_model: bool = False
    clash: bool = False
    """Two of them give one series a value for the same time."""
    are_scores: bool = False
    devices: frozenset[str] = frozenset()
    """Those that their rows name."""


def marked(path: str) -> str:
    """As a pattern, with its date and version captured."""
    return _VERSION.sub("v{version}", _DATE.sub("{date}", literal(path)))


def literal(path: str) -> str:
    return re.sub(r"[*?\[({]", lambda found: f"[{found[0]}]" if found[0] != "{" else "?", path)


def families(paths: Iterable[str], layout: Callable[[str], object] = lambda _: None) -> list[list[str]]:
    """Files that play one part: those with a date or version in the same place, or with one name, or of one layout."""
    paths = sorted(paths)
    namesakes = Counter((path.count("/"), path.rpartition("/")[2]) for path in paths)
    groups: dict[object, list[str]] = defaultdict(list)
    for path in paths:
        folder, _, name = path.rpartition("/")
        shape = tuple(_generalised(step) if "{" in step else None for step in marked(path).split("/"))
        if any(shape):
            groups[shape].append(path)
        elif namesakes[path.count("/"), name] > 1:
            groups[shape, name].append(path)
        else:
            groups[shape, folder.partition("/")[0], name.rpartition(".")[2], layout(path)].append(path)
    return list(groups.values())


def glob_of(paths: Sequence[str]) -> str:
    """The narrowest simple glob of a family, which also takes the dates and versions to come."""
    columns = zip(*(marked(path).split("/") for path in paths), strict=True)
    return re.sub(r"\*+", "*", re.sub(r"\{\w+\}", "*", "/".join(_around(set(steps), "*")[0] for steps in columns)))


def for_others(paths: Collection[str]) -> Iterator[Proposal]:
    """For models, logs and catalogs, of which only the date or version matters."""
    tops: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        if "{" in (text := marked(path)):
            tops[text.partition("/")[0] if "/" in text else ""].append(path)
    for family in (family for members in tops.values() for family in families(members)):
        columns = [set(steps) for steps in zip(*(marked(path).split("/") for path in family), strict=True)]
        yield from _proposal(
            "/".join(min(each) if len(each) == 1 else _generalised(min(each)) for each in columns), family
        )


def for_results(found: Sequence[tuple[Sequence[str], Contents]], models: Collection[str]) -> list[Proposal]:
    """A folder that stands for a device in one family does so in the others, so that their series meet."""
    devices = {words_of(name) for _, contents in found for name in contents.devices}
    for family, contents in found:
        for proposal in _for_family(family, models, devices, contents):
            if "{device}" in (steps := proposal.pattern.split("/")):
                devices |= {words_of(path.split("/")[steps.index("{device}")]) for path in family}
    return [proposal for family, contents in found for proposal in _for_family(family, models, devices, contents)]


def _for_family(
    family: Sequence[str], models: Collection[str], devices: Collection[str], contents: Contents
) -> Iterator[Proposal]:
    """What differs between the paths is captured if the files need it, or if they are a history."""
    columns = [set(steps) for steps in zip(*(marked(path).split("/") for path in family), strict=True)]
    is_history = "{" in marked(family[0])
    if not is_history and not (len(family) > 1 and (contents.lack_model or contents.clash)):
        return
    steps: list[str] = []
    model_place = _model_place(family, columns) if contents.lack_model else None
    for place, values in enumerate(columns):
        is_file = place == len(columns) - 1
        text, varied = _around(values, "\0") if is_file or "{" in min(values) else ("\0", values)
        needed = len(values) > 1 and (not is_file or not is_history or contents.lack_model or contents.clash)
        name = _known_name(varied, models) if needed or not is_file else None
        if not name and (needed or not is_file) and varied and all(words_of(each) in devices for each in varied):
            name = None if contents.devices and contents.clash else "device"  # a row's own device would hide it
        if needed and (not name or f"{{{name}}}" in "/".join(steps)):
            is_model = place == model_place
            name = _other_name(varied, steps, contents, is_model=is_model, is_file=is_file, is_history=is_history)
            if name in _SPARE_NAMES and _is_device_place(columns, place, contents) and "{device}" not in "".join(steps):
                name = "device"
        if name and f"{{{name}}}" not in "/".join(steps):
            steps.append(text.replace("\0", f"{{{name}}}"))
        else:
            steps.append(min(values) if len(values) == 1 else text.replace("\0", "*"))
    yield from _proposal("/".join(steps), family)


def _is_device_place(columns: list[set[str]], place: int, contents: Contents) -> bool:
    """Folders that each hold runtimes' results for the same models, while nothing else names a device."""
    below = [_known_name(values, ()) for values in columns[place + 1 :]]
    is_open = contents.clash and not contents.lack_model and not contents.devices
    return is_open and below[:1] == ["runtime"] and "device" not in below


def _model_place(family: Sequence[str], columns: list[set[str]]) -> int | None:
    """The last part that differs and is no device or runtime; or the one below `models/`, unless that is a category."""
    varied = [place for place, values in enumerate(columns) if len(values) > 1]
    named = [place for place in varied if _known_name(columns[place], ()) is None] or varied
    below = next((place for place in named if place and {*map(str.lower, columns[place - 1])} == {"models"}), None)
    if below is None:
        return named[-1] if named else None
    inner = next((place for place in named if place > below), None)
    if inner is None:
        return below
    # Variants, such as `small`, come again under other models. Few models are in two categories.
    pairs = {(steps[below], steps[inner]) for steps in (path.split("/") for path in family)}
    names = len(columns[inner])
    return inner if len(pairs) <= 1.25 * names and names > max(len(columns[below]), 3) else below


def _known_name(values: Collection[str], models: Collection[str]) -> str | None:
    names = ("model" if value in models else _kind(value) for value in values)
    name, votes = Counter(names).most_common(1)[0] if values else (None, 0)
    return name if 2 * votes >= len(values) else None


def _kind(value: str) -> str | None:
    """A long name such as nchw-pt240-rtx4090 or resnet50_int8 is more than the device or precision in it."""
    kind = kind_of_name(value)
    words = re.split(r"[-_ ]", value)
    return kind if len(words) <= {"device": 3, "runtime": 2, "precision": 1}.get(kind or "", 0) else None


def _other_name(
    values: Collection[str], earlier: list[str], contents: Contents, *, is_model: bool, is_file: bool, is_history: bool
) -> str:
    parent = earlier[-1].lower() if earlier else ""
    wishes = {
        "version": not is_history and all(re.fullmatch(r"\D{,6}\d+", value) for value in values) and _are_runs(values),
        "model": is_model,
        "dataset": parent == "datasets" or (is_file and contents.are_scores and not contents.lack_model),
        **{name: parent == f"{name}s" for name in ("device", "runtime", "backend", "platform", "suite", "task")},
        "family": not is_file and not is_history and contents.are_scores,
    }
    names = [*(name for name, fits in wishes.items() if fits), *_SPARE_NAMES, f"part{len(earlier) + 1}"]
    return next(name for name in names if f"{{{name}}}" not in "/".join(earlier))


def _are_runs(values: Collection[str]) -> bool:
    return all(re.fullmatch(r"(run|build|job|v)?[-_]?\d+", value, re.I) for value in values)


def _around(values: Collection[str], mark: str) -> tuple[str, set[str]]:
    """The whole words with which all the names start and end, around a mark; and what stands in its place."""
    if len(values) == 1:
        return min(values), set()
    words = [re.split(r"(?<=[-_.])|(?=[-_.])", value) for value in values]
    room = min(map(len, words)) - 1
    after = _shared([each[::-1][:room] for each in words])
    before = _shared([each[: room - after] for each in words])
    start, end = words[0][:before], words[0][len(words[0]) - after :]
    # Each must meet the mark with a separator: results-imagenet and results-imagenet-real share only `results-`.
    while start and start[-1] not in ("-", "_", ".") and "{" not in start[-1]:
        start.pop()
    while end and end[0] not in ("-", "_", ".") and "{" not in end[0]:
        end.pop(0)
    varied = {"".join(each[len(start) : len(each) - len(end)]) for each in words}
    if any("{" in each for each in varied):
        return re.sub(r"\*", mark, _generalised(min(values)), count=1), set()
    return "".join(start) + mark + "".join(end), varied


def _shared(lists: Sequence[list[str]]) -> int:
    """How many items at their start are the same in all."""
    return next((place for place, items in enumerate(zip(*lists, strict=True)) if len(set(items)) > 1), len(lists[0]))


def _generalised(step: str) -> str:
    """`cuda_v{version}.log` is `*_v{version}.log`."""
    return re.sub(r"^[^{]+?(?=[-_.]v?\{)", "*", step) if "{" in step else "*"


def _proposal(text: str, family: Sequence[str]) -> Iterator[Proposal]:
    matched = [path for path in family if pattern(text).regex.fullmatch(path)]
    if len(matched) > 1 or (matched and "{date}" in text):
        yield Proposal(text, len(matched), matched[0])


def moment_of(path: str) -> tuple[str, ...]:
    """The date and version in a path."""
    return (*_DATE.findall(path), *_VERSION.findall(path))


def in_order(proposals: Iterable[Proposal]) -> list[Proposal]:
    """The first pattern that matches wins, so those with the most literal text come first."""
    unique: Mapping[str, Proposal] = {each.pattern: each for each in proposals}
    return sorted(unique.values(), key=lambda each: (-len(re.sub(r"\{\w+\}|\*", "", each.pattern)), each.pattern))
