"""Rows of per-operator profiles."""

from typing import NamedTuple

from zooaudit.core.rows import Json, Micros


class Profile(NamedTuple):
    """A profile as a whole; one per file."""

    framework: str
    iterations: int | None  # None: the file does not say
    iteration_s: float | None  # operator time of one usual iteration, robust to warm-up and stalls
    spread: float | None = None  # noise of one iteration as a share of `iteration_s`; None when only means are held
    wall_s: float | None = None  # one usual iteration with the framework's overhead, where the file has it
    model: str | None = None
    device: str | None = None
    runtime_version: str | None = None
    measured_at: Micros | None = None
    extra: Json | None = None


class ProfileOp(NamedTuple):
    """An operator in a profile."""

    position: int
    line: int | None
    op_key: str  # unique in the file and the same after recompiling: scope, type, input shapes, ordinal among equals
    scope: str  # the name without generated numbers
    name: str
    op_type: str | None
    op_kind: str | None
    calls: int | None
    total_s: float | None  # over all calls that the file records
    iteration_s: float | None  # in one usual iteration
    spread_s: float | None = None  # noise of `iteration_s` from one iteration to the next
    input_shapes: list[list[int | None]] | None = None
    placement: str | None = None  # the provider, core or device that ran it
    communication: bool = False  # includes waiting for other ranks, so it is left out of `Profile.iteration_s`
    extra: Json | None = None
