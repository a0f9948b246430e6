"""Tells the runs of one benchncnn log apart by the text above them, where they would otherwise share a series."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from zooaudit.core.vocabulary import mentions, vocabulary
from zooaudit.results.rows import Measurement

_GPU = re.compile(r"\[(\d{1,3}) (.+?)\] ")
_BANNER = re.compile(r"[-=*#\[]")
_FILLER = re.compile(r"\b(results?|bench(marks?|ncnn)|output|performance)\b( (on|for|of)\b)?", re.I)
# A command, a reading, a time, a version or the number of a repeat changes while the device stays.
_PASSING = re.compile(
    r"\./|[:=] ?-?[\d.]+\W?\w?$|\d:\d\d|\d{4}[-/.]?\d\d[-/.]?\d\d|\bv\d|\d\.\d+\.\d"
    r"|\b(run|round|pass|try|trial|repeat|loop|night|day|build) ?#?\d",
    re.I,
)


class Caption(NamedTuple):
    """What may name the device of a run. The surest sign is first."""

    heading: str | None
    gpu: str | None
    line: str | None
    headings: str | None


class Captions:
    """Follows the lines between the runs."""

    def __init__(self) -> None:
        self._headings: dict[int, str] = {}
        self._gpus: dict[int, str] = {}
        self._line: str | None = None

    def of_run(self, gpu: int) -> Caption:
        names = list(self._headings.values())
        return Caption("".join(names[-1:]) or None, self._gpus.get(gpu), self._line, " / ".join(names) or None)

    def see(self, line: str, *, starts_paragraph: bool, is_fenced: bool) -> None:
        level = 0 if is_fenced else len(line) - len(line.lstrip("#"))
        name = _name(line)
        if gpu := _GPU.match(line):
            self._gpus[int(gpu[1])] = gpu[2]
        elif level:
            self._headings = {above: text for above, text in self._headings.items() if above < level}
            self._headings |= {level: name} if name else {}
            self._line = None
        elif name and (starts_paragraph or _BANNER.match(line)):
            self._line = name


def _name(line: str) -> str | None:
    name = " ".join(_FILLER.sub("", line).split()).strip("-=*#[]:`~ ")[:100]
    is_passing = _PASSING.search(line.rstrip("-=*#] ")) or mentions(name, vocabulary()["words"]["context"])
    return name if any(map(str.isalpha, name)) and not is_passing and not line.startswith(("```", "~~~")) else None


def told_apart(rows: Sequence[tuple[Measurement, Caption]]) -> Iterator[Measurement]:
    """Only runs that need a caption get it, so that the others keep their series ids."""
    rivals: dict[tuple[str | None, ...], set[Caption]] = defaultdict(set)
    for row, caption in rows:
        rivals[row.device, row.variant, row.model].add(caption)
    needed: dict[tuple[str | None, ...], set[int]] = defaultdict(set)
    for (device, variant, _), captions in rivals.items():
        needed[device, variant].update(_telling_parts(captions))
    for row, caption in rows:
        name = " / ".join(filter(None, (caption[part] for part in sorted(needed[row.device, row.variant]))))
        if name and row.device is None:
            yield row._replace(device=name)
        elif name and name != row.device:
            yield row._replace(variant=",".join(filter(None, (row.variant, f"under={name}"))))
        else:
            yield row


def _telling_parts(captions: set[Caption]) -> list[int]:
    """Those that every run has and that tell more runs apart. A line above only some runs may be any output."""
    parts: list[int] = []
    for part in range(len(Caption._fields)):
        before, after = (len({tuple(each[at] for at in used) for each in captions}) for used in (parts, [*parts, part]))
        if after > before and all(each[part] for each in captions):
            parts.append(part)
    return parts
