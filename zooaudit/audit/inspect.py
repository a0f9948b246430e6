"""`zooaudit inspect`: reads one artifact into a scratch warehouse and describes it by `sql/SUBJECT/inspect.sql`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from zooaudit import sql
from zooaudit.audit.scratch import Scratch
from zooaudit.config.settings import Config
from zooaudit.subjects import SUBJECTS

PROBLEMS = "SELECT line, code, message, companion FROM problems ORDER BY severity <> 'error', line"
ARTIFACTS = """SELECT path, kind, format, status,
    ARRAY(SELECT parse_filename(c.path) FROM store.files c WHERE c.lead_path = t.path ORDER BY 1) AS companions
FROM store.timeline t"""
FILE = "SELECT sha256, size, wrappers FROM history.artifacts"


def inspect(path: Path, config: Config, input_shapes: Mapping[str, Sequence[int]]) -> dict[str, Any]:
    """A folder with models has them under `models`. One with a single artifact also stands for that artifact."""
    if path.is_dir():
        from zooaudit.audit.inspect_folder import describe_models

        scratch = Scratch(config, input_shapes)
        with scratch.con:
            if models := describe_models(scratch, path):
                return {"path": str(path), **_only_artifact(scratch, path), "models": models}
    scratch = Scratch(config, input_shapes)
    with scratch.con:
        side = scratch.add(path)
        found: dict[str, Any] = {name: value for name, value in side._asdict().items() if name != "version_id"}
        if side.version_id is None:
            return {**found, "problems": []}
        scratch.settle()
        if side.kind == "graph" and side.status != "rejected":
            scratch.judge()
        return _described(scratch, found)


def _only_artifact(scratch: Scratch, folder: Path) -> dict[str, Any]:
    [found, *others] = scratch.rows(ARTIFACTS)
    root = Path(scratch.config.sources[0].url)
    inside = Path(os.path.relpath(root / found["path"], folder))
    return {} if others else _described(scratch, found | {"path": str(folder / inside)})


def _described(scratch: Scratch, found: dict[str, Any]) -> dict[str, Any]:
    found |= scratch.rows(FILE)[0]
    if found["kind"] and found["status"] != "rejected":
        found |= scratch.rows(sql.by_subject("inspect")[SUBJECTS[found["kind"]].name])[0]
    return {**found, "problems": scratch.rows(PROBLEMS)}
