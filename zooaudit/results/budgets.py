"""Takes the config's `[[budget]]` blocks and gives one row per limit, in the unit that values are kept in."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from zooaudit.config.settings import Config
from zooaudit.core.units import parse_quantity

GLOBS = ("model", "device", "runtime", "metric")


class Budget(NamedTuple):
    budget: str
    model: str
    device: str
    runtime: str
    metric: str
    bound: str
    amount: float
    unit: str


def budgets(config: Config) -> list[Budget]:
    found = []
    blocks: Sequence[Mapping[str, Any]] = config.budgets
    for block in blocks:
        scope = ", ".join(f"{key} {block[key]}" for key in GLOBS if key in block) or "every series"
        model, device, runtime, metric = (block.get(key, "*") for key in GLOBS)
        for bound, words in (("max", "at most"), ("min", "at least")):
            if bound in block:
                amount, unit = parse_quantity(str(block[bound]))
                name = f"{words} {block[bound]} for {scope}"
                found.append(Budget(name, model, device, runtime, metric, bound, amount, unit))
    return list(dict.fromkeys(found))
