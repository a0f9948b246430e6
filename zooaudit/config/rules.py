"""The config's `[[budget]]` blocks and its `[policy]`."""

import re
from dataclasses import dataclass
from typing import Annotated

from typing_extensions import TypedDict

from zooaudit.config.values import ONE_OR_MORE, Checked, Text
from zooaudit.core.units import parse_quantity

FILE_METRICS = {"file_size": "bytes", "parameters": "count", "macs": "count"}
"""What a model's file gives without a result, each with its unit."""
_COUNT = re.compile(r"\s*(\d{1,30}(?:\.\d+)?(?:e\+?\d{1,2})?)\s*([kKMGBT]?)\s*")
_FACTORS = {"": 1, "K": 1e3, "M": 1e6, "G": 1e9, "B": 1e9, "T": 1e12}


def parse_limit(limit: object, metric: str | None) -> tuple[float, str]:
    """Parameters and MACs are counted, as in `25M` or `7B`. Any other limit has a unit."""
    if FILE_METRICS.get(metric or "") == "count" and (found := _COUNT.fullmatch(str(limit))):
        return float(found[1]) * _FACTORS[found[2].upper()], "count"
    return parse_quantity(str(limit))


def _limit(limit: str | float) -> str | float:
    try:
        parse_limit(limit, "parameters")
    except ValueError as error:
        raise ValueError(f"cannot be used: {error}.") from None
    return limit


def _share(text: str) -> str:
    if not re.fullmatch(r"\d{1,9}(\.\d+)? ?%", text):
        raise ValueError("must be a share such as '1%'.")
    return text


Limit = Annotated[str | int | float, Checked(_limit)]


class Reference(TypedDict, total=False):
    precision: Text
    """That of the variant to compare with; by default the same."""
    device: Text
    """A glob of its device; by default the same."""
    runtime: Text
    """A glob of its runtime; by default the same."""


class BudgetConfig(TypedDict, total=False):
    model: Text
    """A glob of the model; by default all."""
    precision: Text
    """A glob of the precision, such as `int8` or `Q4*`; by default all."""
    device: Text
    """A glob of the device; by default all."""
    runtime: Text
    """A glob of the runtime; by default all."""
    metric: Text
    """A glob of the metric; by default all. `file_size`, `parameters` and `macs` come from the model's file."""
    max: Limit
    """The most allowed, with its unit: `20 ms` or `50 MB`. Parameters and MACs have none: `25M`."""
    min: Limit
    """The least allowed: `30 fps`."""
    within: Annotated[str, Checked(_share)]
    """How much worse than the variant in `of` it may be, as a share of that one's value: `1%`."""
    of: Reference
    """The variant of the same model that `within` compares with: `{ precision = "fp32" }`."""


def _complete(budget: BudgetConfig) -> BudgetConfig:
    if ("within" in budget) != bool(budget.get("of")):
        raise ValueError("needs both `within` and `of`, as in `within = '1%'` and `of = { precision = 'fp32' }`.")
    if not budget.keys() & {"max", "min", "within"}:
        raise ValueError("needs a `max`, a `min` or a `within`.")
    metric = budget.get("metric")
    for limit in (each for each in (budget.get("max"), budget.get("min")) if each is not None):
        try:
            unit = parse_limit(limit, metric)[1]
        except ValueError as error:
            raise ValueError(f"cannot be used: {error}.") from None
        if unit != FILE_METRICS.get(metric or "", unit):
            raise ValueError(f"needs a limit such as '{'50 MB' if metric == 'file_size' else '25M'}' for {metric}.")
    return budget


Budget = Annotated[BudgetConfig, Checked(_complete)]


@dataclass(frozen=True)
class PolicyConfig:
    licenses: Annotated[tuple[Text, ...], ONE_OR_MORE] | None = None
    """The licences that a model may have, as SPDX ids or as cards write them. Any other, or none, is a finding."""
