"""Writes a runtime's table with one entry to a line, so that a new release gives a readable diff."""

import json
from pathlib import Path

FOLDER = Path(__file__).parents[2] / "zooaudit/operators/tables/runtimes"


def write(framework, version, **sections):
    parts = [f' "version": "{version}"']
    for name, entries in sections.items():
        lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(entry)}" for key, entry in entries.items())
        parts.append(f' "{name}": {{\n{lines}\n }}')
    (FOLDER / f"{framework}-{version}.json").write_text("{\n" + ",\n".join(parts) + "\n}\n")
