"""Rows of tuning logs."""

from typing import NamedTuple

from zooaudit.core.rows import Json, Micros


class Tuning(NamedTuple):
    """One trial. What is the same for all trials of a task is in its `Task`."""

    line: int
    task: int
    cost_s: float | None  # None: the trial failed
    repeats: int
    error_no: int | None
    trial_s: float | None
    measured_at: Micros | None
    config_index: int | None
    config: Json
    extra: Json | None


class Task(NamedTuple):
    """A tuning task, with the best of its trials."""

    task: int  # what this file's `Tuning` rows call it
    task_id: str
    target: str
    hardware: str
    name: str | None
    args: Json | None
    match_key: str
    workload_id: str | None
    trials: int
    failed_trials: int
    best_cost_s: float | None
    best_line: int | None
    best_record: bytes | None
    workload_record: bytes | None  # MetaSchedule: the task's line of the workload file
