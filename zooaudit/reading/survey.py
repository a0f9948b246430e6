"""What a reader finds in one file while that file is hashed.

A survey is kept with the file. So when one shard of a model changes, the others are not opened again.
"""

import json
from functools import cached_property
from typing import Any, TypeVar

from zooaudit.core.rows import Problem
from zooaudit.reading.contract import Rejected

Row = TypeVar("Row", bound=tuple[Any, ...])


class Survey:
    """Rows by the name of their type, as JSON."""

    def __init__(self, text: str | None = None) -> None:
        self.text = text

    @cached_property
    def _rows(self) -> dict[str, list[list[Any]]]:
        return json.loads(self.text) if self.text else {}

    def rows(self, row_type: type[Row]) -> list[Row]:
        return [row_type(*values) for values in self._rows.get(row_type.__name__, ())]

    @property
    def rejection(self) -> Problem | None:
        """Why the survey stopped early."""
        return next((Problem(*values) for values in self._rows.get(Rejected.__name__, ())), None)
