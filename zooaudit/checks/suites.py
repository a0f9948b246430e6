"""Judges the rows of a view by a Great Expectations suite. The import takes seconds, so it has a process of its own."""

import copy
import logging
import os
import threading
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import pyarrow as pa

from zooaudit.core.arrow import to_batch


class Verdict(NamedTuple):
    subject: str
    failed: bool | None
    message: str | None
    source: str | None = None
    path: str | None = None


def warm_up() -> None:
    _batches()


def judge(suite: Mapping[str, Any], rows: pa.Table) -> pa.RecordBatch:
    """A row per unexpected value, which names its file; and one for each file that has none."""
    import great_expectations as gx

    written = suite.get("expectations") or []
    try:
        parsed = gx.ExpectationSuite(name="suite", expectations=copy.deepcopy(written))
    except Exception as error:
        raise ValueError(f"Great Expectations refuses the suite: {error}") from None
    if not written or len(parsed.expectations) != len(written):  # it drops unknown types, and an empty suite passes
        raise ValueError(
            "it has no expectation, a repeated one, or one of a type that Great Expectations does not know"
        )
    if not rows.num_rows:
        return to_batch(Verdict, [])
    frame = rows.to_pandas()
    places = [rows[name].to_pylist() if name in frame else [None] * len(frame) for name in ("source", "path")]
    batch = _batches().get_batch(batch_parameters={"dataframe": frame})
    verdicts, examined, unexpected = [], set(), set()
    for result in batch.validate(parsed, result_format="COMPLETE").results:
        config, found = result.expectation_config, result.result
        if not result.success and not found:
            raise ValueError(f"{config.type} could not run: {_exception(result.exception_info)}")
        column, advice = config.kwargs.get("column"), (config.meta or {}).get("advice")
        subject = " ".join(filter(None, [column, config.type.removeprefix("expect_").removeprefix("column_")]))
        wanted = advice or "expected " + ", ".join(f"{k} = {v}" for k, v in config.kwargs.items() if k != "batch_id")
        examined |= set(frame.index[frame[column].notna()] if column in frame else frame.index)
        if result.success:
            continue
        if (indexes := found.get("unexpected_index_list")) is None:
            verdicts.append(Verdict(subject, True, f"observed {found.get('observed_value')}: {wanted}"))
        for index in indexes or ():
            unexpected.add(index)
            message = f"{column} is {_shown(frame[column][index])}: {wanted}" if column else wanted
            verdicts.append(Verdict(subject, True, message, places[0][index], places[1][index]))
    for index in set(frame.index) - unexpected:
        failed, reason = (False, None) if index in examined else (None, "no value to examine")
        verdicts.append(Verdict("suite", failed, reason, places[0][index], places[1][index]))
    return to_batch(Verdict, verdicts)


@cache
def _batches() -> Any:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig
    from tqdm import tqdm

    tqdm.set_lock(threading.RLock())  # its own is a named semaphore, which Python warns of when this process is stopped
    logging.getLogger("great_expectations").setLevel(logging.CRITICAL)
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("warehouse").add_dataframe_asset("view")
    return asset.add_batch_definition_whole_dataframe("all")


def _exception(info: Mapping[str, Any]) -> str:
    inner = next(
        (each for each in (info, *info.values()) if hasattr(each, "get") and each.get("exception_message")), {}
    )
    return str(inner.get("exception_message", "unknown cause"))


def _shown(value: Any) -> str:
    if value is None or value != value:
        return "missing"
    return f"{value:.6g}" if isinstance(value, float) else str(value)
