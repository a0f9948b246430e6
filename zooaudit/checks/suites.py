"""Judges the rows of a view by a Great Expectations suite. The import takes seconds, so it has a process of its own."""

import copy
import json
import logging
import os
import threading
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import pyarrow as pa

SEVERITIES = {"critical": "error", "warning": "warning", "info": "note"}
"""From the words of Great Expectations to ours."""


class Verdict(NamedTuple):
    """A row of `store.suite_verdicts`."""

    subject: str
    failed: bool | None
    message: str | None
    source: str | None = None
    path: str | None = None
    severity: str | None = None


class Outcome(NamedTuple):
    """A row of `store.expectation_results`."""

    position: int
    expectation: str
    column_name: str | None
    arguments: str
    severity: str | None
    success: bool
    examined: int
    unexpected: int | None
    observed: str | None


class Judged(NamedTuple):
    verdicts: list[Verdict]
    """One for each unexpected value, which names its file, and one for each file that has none."""
    outcomes: list[Outcome]
    """One for each expectation."""


Judge = Callable[[Mapping[str, Any], pa.Table], Judged]
"""Calls `judge`, perhaps in another process."""


def warm_up() -> None:
    _batches()


def judge(suite: Mapping[str, Any], rows: pa.Table) -> Judged:
    """Raises ValueError if the suite is broken."""
    frame = rows.to_pandas()
    places = list(zip(*(_column(rows, name) for name in ("source", "path")), strict=True))
    verdicts, outcomes, examined, unexpected = [], [], set(), set()
    for position, (written, result) in enumerate(_validated(suite, frame), 1):
        kind, arguments = result.expectation_config.type, written.get("kwargs") or {}
        column, severity = arguments.get("column"), SEVERITIES.get(str(written.get("severity")).lower())
        with_value = frame.index[frame[column].notna()] if column in frame else frame.index
        examined |= set(with_value)
        observed = "no such column" if column and column not in frame else result.result.get("observed_value")
        outcomes.append(
            Outcome(
                position,
                kind,
                column,
                json.dumps({key: value for key, value in arguments.items() if key != "column"}),
                severity,
                bool(result.success),
                len(frame if "null" in kind else with_value),
                result.result.get("unexpected_count"),
                None if observed is None else _shown(observed),
            )
        )
        if result.success:
            continue
        subject = " ".join(filter(None, [column, kind.removeprefix("expect_").removeprefix("column_")]))
        stated = ", ".join(f"{key} = {value}" for key, value in arguments.items())
        wanted = (written.get("meta") or {}).get("advice") or f"{kind} with {stated}"
        indexes = result.result.get("unexpected_index_list") or ()
        if not indexes:
            verdicts.append(Verdict(subject, True, f"observed {_shown(observed)}: {wanted}", severity=severity))
        for index in indexes:
            unexpected.add(index)
            message = f"{column} is {_shown(frame[column][index])}: {wanted}" if column else wanted
            verdicts.append(Verdict(subject, True, message, *places[index])._replace(severity=severity))
    for index in set(frame.index) - unexpected:
        failed, reason = (False, None) if index in examined else (None, "no value to examine")
        verdicts.append(Verdict("suite", failed, reason, *places[index]))
    return Judged(verdicts, outcomes)


def _validated(suite: Mapping[str, Any], frame: Any) -> list[tuple[Mapping[str, Any], Any]]:
    """Each expectation as it is written, with its result."""
    batch = _batches().get_batch(batch_parameters={"dataframe": frame})
    import great_expectations as gx

    written = suite.get("expectations") or []
    try:  # results come back in another order, so each expectation carries its number
        numbered = [{**copy.deepcopy(each), "meta": {"number": number}} for number, each in enumerate(written)]
        parsed = gx.ExpectationSuite(name="suite", expectations=numbered)
    except Exception as error:
        raise ValueError(f"Great Expectations refuses the suite: {error}") from None
    if not written or len(parsed.expectations) != len(written):  # it drops unknown types, and an empty suite passes
        raise ValueError(
            "it has no expectation, a repeated one, or one of a type that Great Expectations does not know"
        )
    results = batch.validate(parsed, result_format="COMPLETE").results
    results.sort(key=lambda result: result.expectation_config.meta["number"])
    # A missing column is a fault of the data if the suite expects it to exist. Otherwise it is probably misspelt.
    configs = [result.expectation_config for result in results]
    missing = {each.kwargs["column"] for each in configs if each.type == "expect_column_to_exist"} - set(frame)
    for config, result in zip(configs, results, strict=True):
        if (cause := _exception(result.exception_info)) and config.kwargs.get("column") not in missing:
            raise ValueError(f"{config.type} could not run: {cause}")
    return list(zip(written, results, strict=True))


@cache
def _batches() -> Any:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig
    from tqdm import tqdm

    tqdm.set_lock(threading.RLock())  # the default lock prints a warning when this process is stopped
    logging.getLogger("great_expectations").setLevel(logging.CRITICAL)
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("warehouse").add_dataframe_asset("view")
    return asset.add_batch_definition_whole_dataframe("all")


def _column(rows: pa.Table, name: str) -> list[str | None]:
    values = rows[name].to_pylist() if name in rows.column_names else [None] * rows.num_rows
    return [None if value is None else str(value) for value in values]


def _exception(info: Mapping[str, Any]) -> str | None:
    """The message lies either in `info` itself, or in one of its values."""
    messages = (each.get("exception_message") for each in (info, *info.values()) if hasattr(each, "get"))
    return next(filter(None, messages), None)


def _shown(value: Any) -> str:
    if value is None or (isinstance(value, float) and value != value):
        return "missing"
    return f"{value:.6g}" if isinstance(value, float) else str(value)
