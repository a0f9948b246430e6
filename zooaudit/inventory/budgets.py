"""Takes the config's `[[budget]]` blocks and gives one row per limit, in the unit that values are kept in."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from zooaudit.config.rules import parse_limit
from zooaudit.config.settings import Config
from zooaudit.inventory.precisions import precision_of

SCOPE = ("model", "precision", "device", "runtime", "metric")


class Budget(NamedTuple):
    budget: str
    model: str
    device: str
    runtime: str
    metric: str
    bound: str
    amount: float
    unit: str
    precision: str | None
    of_precision: str | None = None
    of_device: str | None = None
    of_runtime: str | None = None


def budgets(config: Config) -> list[Budget]:
    blocks: Sequence[Mapping[str, Any]] = config.budgets
    return list(dict.fromkeys(budget for block in blocks for budget in _limits(block)))


def _limits(block: Mapping[str, Any]) -> Iterator[Budget]:
    scope = _in_words(block) or "every series"
    model, device, runtime, metric = (block.get(key, "*") for key in ("model", "device", "runtime", "metric"))
    common = Budget("", model, device, runtime, metric, "", 0, "", _precision(block))
    for bound, words in (("max", "at most"), ("min", "at least")):
        if bound in block:
            amount, unit = parse_limit(block[bound], block.get("metric"))
            yield common._replace(budget=f"{words} {block[bound]} for {scope}", bound=bound, amount=amount, unit=unit)
    if other := block.get("of"):
        yield common._replace(
            budget=f"within {block['within']} of {_in_words(other)} for {scope}",
            bound="within",
            amount=float(block["within"].removesuffix("%")),
            unit="%",
            of_precision=_precision(other),
            of_device=other.get("device"),
            of_runtime=other.get("runtime"),
        )


def _in_words(block: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} {block[key]}" for key in SCOPE if key in block)


def _precision(block: Mapping[str, Any]) -> str | None:
    return (precision_of(block["precision"]) or block["precision"]).lower() if "precision" in block else None
