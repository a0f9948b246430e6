"""File formats. A module in one of the sub-packages that defines `READER` is a format; there is no list to edit."""

import importlib
import pkgutil
from functools import cache

from zooaudit.reading.contract import Reader


@cache
def readers() -> dict[str, Reader]:
    """All readers by format id, in the order in which they are offered a file."""
    found: list[Reader] = []
    for package in pkgutil.iter_modules(__path__, f"{__name__}."):
        if package.ispkg and not package.name.endswith(".base"):
            for module in pkgutil.iter_modules(importlib.import_module(package.name).__path__):
                if not module.name.startswith("_"):
                    found.append(importlib.import_module(f"{package.name}.{module.name}").READER)
    return {reader.format: reader for reader in sorted(found, key=lambda reader: (reader.loose, reader.format))}
