"""`zooaudit inspect`: reads one artifact into a scratch warehouse and describes it by `sql/SUBJECT/inspect.sql`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from zooaudit import sql
from zooaudit.audit.scratch import Scratch
from zooaudit.config.settings import Config
from zooaudit.subjects import SUBJECTS

PROBLEMS = "SELECT line, code, message, companion FROM problems ORDER BY severity <> 'error', line"
FILE = "SELECT sha256, size, wrappers FROM history.artifacts"


def inspect(path: Path, config: Config, input_shapes: Mapping[str, Sequence[int]]) -> dict[str, Any]:
    scratch = Scratch(config, input_shapes)
    with scratch.con:
        side = scratch.add(path)
        found: dict[str, Any] = {name: value for name, value in side._asdict().items() if name != "version_id"}
        if side.version_id is None:
            return {**found, "problems": []}
        scratch.settle()
        found |= scratch.rows(FILE)[0]
        if side.kind and side.status != "rejected":
            if side.kind == "graph":
                scratch.judge()
            found |= scratch.rows(sql.by_subject("inspect")[SUBJECTS[side.kind].name])[0]
        return {**found, "problems": scratch.rows(PROBLEMS)}
