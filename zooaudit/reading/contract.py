"""What a reader is: it recognises content, and turns it into rows. It sees no path and no database."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from zooaudit.core.rows import Problem

if TYPE_CHECKING:
    from zooaudit.reading.input import Input, Opening
    from zooaudit.reading.one_pass import OnePass
    from zooaudit.reading.survey import Survey


class Batch(NamedTuple):
    """Many rows of one type. Plain tuples in the order of the type's fields will do, and are cheaper."""

    row_type: type
    rows: Sequence[tuple[Any, ...]]
    """Or an Arrow record batch with the type's `arrow_schema`, which is cheaper still."""


class ReadAgain(NamedTuple):
    """The new lines of a file change how the old ones are read, so its next version is read from the start."""


Rows = Iterator[tuple[Any, ...]]
"""What a reader yields: rows of the types in the subjects' `rows.py`, singly or as a `Batch`."""


class Rejected(Exception):
    """The file cannot be used. Of the rows yielded so far, only problems, fields and wrappers are kept."""

    def __init__(self, code: str, message: str, line: int | None = None, pointer: str | None = None) -> None:
        super().__init__(code, message, line, pointer)
        self.problem = Problem(code, message, line, pointer, severity="error")

    @classmethod
    def because(cls, problem: Problem) -> Rejected:
        return cls(problem.code, problem.message, problem.line, problem.pointer)


def rejection_for(error: Rejected | RecursionError | MemoryError) -> Rejected:
    if isinstance(error, RecursionError):
        return Rejected("over_limit", "it is nested more deeply than the limit of 200 levels")
    if isinstance(error, MemoryError):
        return Rejected("over_limit", "reading it needs more memory than there is")
    return error


@dataclass(frozen=True, kw_only=True)
class Reader:
    """One format. Its module is imported on every run, so it leaves heavy imports and tables to `read`."""

    format: str
    kind: str
    """That of its subject."""
    title: str
    """With its article, as in "the name promises an AutoTVM log"."""
    notes: str
    """For the formats page."""
    schemas: tuple[str, ...]
    """The files in `schemas/SUBJECT/`, without `.json`, that it validates against."""
    matches: Callable[[Opening], bool]
    """Cheap, never raises, and anchored at the start unless `loose`: it is asked again below each line of a title."""
    read: Callable[[Input], Rows]
    version: int = 1
    """Raise it when the same file would now give other rows: such files are then read again."""
    comparable_since: int = 1
    """The oldest version whose fields and graph rows drift can compare with this one's. Raise it only when those
    change: a file that was edited on the same night can then only be reported as changed in an unknown way."""
    loose: bool = False
    """`matches` searches the whole head or goes by a weak sign, so it is asked after all others."""
    last_resort: Callable[[Opening], bool] | None = None
    """Like `matches`, and asked when no reader's `matches` says yes."""
    why_not_read: Callable[[str, Opening], Problem | None] | None = None
    """About a file, with its name, that no reader takes. With a note it stays `skipped`; else it is `rejected`."""
    looks_further: Callable[[str, Mapping[str, Any]], bool] | None = None
    """From a file's name and settings: if no reader takes its head, `last_resort` is asked about much more of it."""
    binary: bool = False
    """Only gzip is taken off."""
    promised_by: str | None = None
    """A regular expression for whole file names. Such a file is `rejected`, not `skipped`, if it is no artifact."""
    companions: Callable[[str], Mapping[str, str]] | None = None
    """From the lead file's name to the names, by role, of files beside it that are read with it if they exist."""
    survey: Callable[[OnePass], Rows] | None = None
    """Looks through one file while that is hashed. Its rows must be plain JSON values. They are kept with the file,
    and reach `read` as the `survey` of the input or of a companion."""
    reads_only_surveys: bool = False
    """`read` gets an empty stream, and the lead file is not opened again."""
    named: Callable[[str, Survey], Sequence[str]] | None = None
    """From the lead file's name and survey to the files that it needs, relative to its folder. Each reaches `read`
    under that name, in `Input.companions` or in `Input.absent`."""
    settings: tuple[str, ...] = ()
    """The `[[artifact]]` keys that change its rows. Only these reach `Input.settings`."""
    growth: Literal["rewritten", "appended", "independent_lines"] = "rewritten"
    """`appended`: `read` can start at any line, with `Input.head` for the header, so a file that grew is read from
    where it ended. `independent_lines`: a large file may also be cut at any line end and read on several cores."""

    def promises(self, name: str) -> bool:
        return bool(self.promised_by and re.fullmatch(self.promised_by, name, re.I))
