"""`zooaudit diff`: lands both sides as one lineage, and asks what the nightly would ask.

The module named for the sides' kind has `compare(scratch, old, new)`. It returns what `--json` prints, with `summary`,
one sentence, and `lines`, the differences as they read in a terminal.
"""

from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from zooaudit.audit.scratch import Scratch, Side
from zooaudit.config.settings import Config
from zooaudit.core.errors import UsageError
from zooaudit.operators import runtimes
from zooaudit.operators.landing import near_runtime

CONVERSION = """
SELECT store.edit_sentence(e, {callers: NULL, operators: NULL}, NULL) AS sentence
FROM store.edit_words([{old_id: ?::BIGINT, new_id: ?::BIGINT}]) e WHERE conversion IS NOT NULL
"""


def diff(old: str, new: str, config: Config, input_shapes: Mapping[str, Sequence[int]]) -> dict[str, Any]:
    scratch = Scratch(config, input_shapes)
    with scratch.con:
        before, after = (_side(scratch, name) for name in (old, new))
        if before.kind != after.kind:
            raise UsageError(f"{old} is a {before.kind} and {new} a {after.kind}; give two of one kind.")
        scratch.settle()
        found = import_module(f"{__name__}.{after.kind}").compare(scratch, before, after)
        if after.kind in ("graph", "checkpoint"):
            for row in scratch.rows(CONVERSION, [before.version_id, after.version_id]):
                found["summary"] = f"The model was {row['sentence']}. {found['summary']}"
        drift = [row["message"] for row in scratch.check("format_drift") if row["failed"]]
    sides = {"old": before, "new": after}
    return {
        "kind": after.kind,
        **{name: {"path": side.path, "format": side.format, "status": side.status} for name, side in sides.items()},
        "format_drift": drift[0] if drift and before.format == after.format else None,
        **found,
    }


def _side(scratch: Scratch, name: str) -> Side:
    if not Path(name).exists():
        if name in runtimes.names():
            return scratch.add_runtime(name)
        if name.lower().partition(" ")[0] in {runtime.split()[0] for runtime in runtimes.names()}:
            raise UsageError(f"There is no file or built-in runtime `{name}`{near_runtime(name)}")
    side = scratch.add(Path(name))
    if side.status in ("skipped", "rejected"):
        raise UsageError(f"{name} cannot be compared, as it is {side.status}; `zooaudit inspect` says why.")
    if side.kind == "benchmark":
        raise UsageError(f"{name} holds benchmark results, which are judged by their history; use `zooaudit run`.")
    if not find_spec(f"{__name__}.{side.kind}"):
        raise UsageError(f"{name} is of the kind `{side.kind}`, which `diff` cannot compare; use `zooaudit inspect`.")
    return side
