"""Turns a block of trials into rows, and keeps the counts and the best trial of each task."""

from collections.abc import Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from zooaudit.core.arrow import arrow_schema
from zooaudit.tuning.rows import Tuning

FAILED_COST = 1e9


class TaskTally:
    """A task while its trials are being read."""

    __slots__ = ("best_cost", "best_line", "best_record", "count", "failed", "fixed", "number", "workload_record")

    def __init__(self, number: int, fixed: tuple[Any, ...], workload_record: bytes | None) -> None:
        self.number, self.fixed, self.workload_record = number, fixed, workload_record
        self.count = self.failed = 0
        self.best_cost: float | None = None
        self.best_line: int | None = None
        self.best_record: bytes | None = None


class Trials(NamedTuple):
    """The columns of valid trials, in the order of the file."""

    lines: Sequence[int]
    texts: Sequence[bytes]
    tasks: Sequence[int]
    """The number of each trial's task."""
    results: Sequence[Any]
    """Costs, error number, seconds of building and measuring, Unix time."""
    config_indexes: Sequence[int | None]
    configs: Sequence[str] | pa.Array
    extras: Sequence[bytes | None]


def to_rows(trials: Trials, tallies: Sequence[TaskTally]) -> pa.RecordBatch:
    """The trials as `Tuning` rows. Also counts them in `tallies`, which are in the order of the tasks' numbers."""
    cost_lists, *numbers = (list(map(itemgetter(place), trials.results)) for place in range(4))
    errors, seconds, times = (np.fromiter(column, float) for column in numbers)  # None becomes NaN
    lines, tasks, repeats = (np.fromiter(each, np.int64) for each in (trials.lines, trials.tasks, map(len, cost_lists)))
    costs = _mean_costs(cost_lists, repeats)
    costs[errors > 0] = np.nan
    _count(trials, tasks, costs, tallies)
    columns = [
        lines,
        tasks,
        pa.array(costs, mask=np.isnan(costs)),
        repeats,
        _whole_numbers(errors, missing=np.isnan(errors)),
        pa.array(seconds, mask=np.isnan(seconds)),
        _whole_numbers(times * 1e6, missing=~(times > 0)).view(pa.timestamp("us")),
        trials.config_indexes,
        trials.configs,
        trials.extras,
    ]
    return pa.record_batch(columns, schema=arrow_schema(Tuning))


def _mean_costs(cost_lists: Sequence[Sequence[float]], repeats: NDArray[np.int64]) -> NDArray[np.float64]:
    """NaN for a trial with no cost, or with a cost that cannot be a time."""
    costs = np.fromiter(chain.from_iterable(cost_lists), float)
    costs[(costs <= 0) | (costs >= FAILED_COST)] = np.nan
    totals = np.bincount(np.arange(len(repeats)).repeat(repeats), costs, len(repeats))
    return totals / np.where(repeats, repeats, np.nan)


def _whole_numbers(values: NDArray[np.float64], missing: NDArray[np.bool_]) -> pa.Array:
    return pa.array(np.where(missing, 0, values).astype(np.int64), mask=missing)


def _count(trials: Trials, tasks: NDArray[np.int64], costs: NDArray[np.float64], tallies: Sequence[TaskTally]) -> None:
    order = np.lexsort((costs, tasks))  # NaN goes last, and equal costs keep the order of the file
    all_counts = np.bincount(tasks)
    [numbers] = all_counts.nonzero()
    counts = all_counts[numbers]
    starts = counts.cumsum() - counts
    failures = np.add.reduceat(np.isnan(costs[order]), starts)
    best = order[starts]
    by_task = (column.tolist() for column in (numbers, counts, failures, best, costs[best]))
    for number, count, failed, row, cost in zip(*by_task, strict=True):
        task = tallies[number]
        task.count += count
        task.failed += failed
        if failed < count and (task.best_cost is None or cost < task.best_cost):
            task.best_cost, task.best_line = cost, trials.lines[row]
            task.best_record = trials.texts[row].removesuffix(b"\r")
