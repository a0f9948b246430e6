"""The subjects that a zoo holds, and their readers and tables."""

import importlib
import importlib.util
import pkgutil
from functools import cache

from zooaudit.core.rows import Field, Problem, Wrapper
from zooaudit.operators.rows import Workload
from zooaudit.reading.contract import Reader
from zooaudit.store.subject import Subject

NAMES = ("graphs", "weights", "catalogs", "tuning", "profiles", "results", "packages")
"""In the order in which their derived tables are updated."""

_DECLARED: list[Subject] = [importlib.import_module(f"zooaudit.{name}.subject").SUBJECT for name in NAMES]
SUBJECTS = {subject.kind: subject for subject in _DECLARED}
TABLES: dict[type, str] = {
    Problem: "problem_rows",
    Field: "field_rows",
    Wrapper: "wrapper_rows",
    Workload: "workload_rows",
    **{row_type: table for subject in _DECLARED for row_type, table in subject.tables.items()},
}
PART_TABLES = [table for row_type, table in TABLES.items() if row_type is not Workload]
"""Those whose rows belong to a part of a file. Workloads are shared by all files."""


@cache
def readers() -> dict[str, Reader]:
    """By format id, in the order in which they are offered a file.

    Each module or package in a subject's `readers/` defines `READER`, or several as `READERS`. One whose name starts
    with an underscore is a helper.
    """
    found: list[Reader] = []
    for name in (name for name in NAMES if importlib.util.find_spec(f"zooaudit.{name}.readers")):
        package = importlib.import_module(f"zooaudit.{name}.readers")
        for entry in pkgutil.iter_modules(package.__path__):
            if not entry.name.startswith("_"):
                module = importlib.import_module(f"{package.__name__}.{entry.name}")
                found += getattr(module, "READERS", None) or [module.READER]
    return {reader.format: reader for reader in sorted(found, key=lambda reader: (reader.loose, reader.format))}
