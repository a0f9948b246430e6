"""Reads the files beside a profile. Damage in one is reported for that file, and does not reject the profile."""

from collections.abc import Callable, Iterable, Mapping
from math import isclose
from typing import Any, TypeVar

from zooaudit.core.rows import Problem
from zooaudit.profiles.readers._sheet import Row, Sheet
from zooaudit.reading.contract import Rejected
from zooaudit.reading.fields import Fields
from zooaudit.reading.header import Header
from zooaudit.reading.input import Input
from zooaudit.reading.validation import schema

T = TypeVar("T")
Found = list[tuple[Any, ...]]
AGREEMENT = 0.01  # summaries are rounded row by row


def plain_or_packed(names: Mapping[str, str]) -> dict[str, str]:
    """Each companion may have been gzipped, whether or not the lead file was."""
    return {**names, **{f"{role}.gz": f"{name}.gz" for role, name in names.items()}}


class Siblings:
    """`found` collects the fields and problems. Only damage to a `needed` companion makes the profile partial."""

    def __init__(self, source: Input) -> None:
        self.found: Found = []
        self._source = source

    def __contains__(self, role: str) -> bool:
        return self._role(role) in self._source.companions

    def read(self, role: str, parse: Callable[[Input, Found], T], *, needed: bool = False) -> T | None:
        """What `parse` returns, or None if the file is absent or unusable. `parse` adds its findings to the list."""
        if role not in self:
            return None
        found: Found = []
        try:
            with self._source.companions[self._role(role)].text() as text:
                text.settings = self._source.settings
                return parse(text, found)
        except Rejected as rejection:
            found.append(rejection.problem._replace(severity="warning"))
            return None
        finally:
            self._keep(role, found, needed=needed)

    def table(
        self, role: str, schema_name: str, is_header: Callable[[Header], bool], *, needed: bool = False
    ) -> list[Row] | None:
        def parse(text: Input, found: Found) -> list[Row]:
            sheet = Sheet(text, schema_name, is_header, role)
            rows = [row for _, row in sheet]
            found.extend(sheet.findings())
            return rows

        return self.read(role, parse, needed=needed)

    def document(self, role: str, schema_name: str, *, needed: bool = False) -> dict[str, Any]:
        """Empty if the file is absent or unusable."""

        def parse(text: Input, found: Found) -> dict[str, Any]:
            document: dict[str, Any] = text.document()
            shape = Fields(schema(schema_name), role)
            shape.observe(document)
            found.extend(shape.fields())
            if violation := schema(schema_name).violation(document):
                raise Rejected.because(violation)
            return document

        return self.read(role, parse, needed=needed) or {}

    def compare(self, role: str, theirs_s: float, ours_s: float) -> None:
        if not isclose(theirs_s, ours_s, rel_tol=AGREEMENT):
            message = f"the {role} file sums to {theirs_s * 1e3:.6g} ms and the operators to {ours_s * 1e3:.6g} ms"
            self.note(role, Problem("siblings_disagree", f"{message}; the operators' times were kept"))

    def note(self, role: str, problem: Problem, *, needed: bool = False) -> None:
        self._keep(role, [problem], needed=needed)

    def _keep(self, role: str, found: Iterable[tuple[Any, ...]], *, needed: bool) -> None:
        self.found.extend(
            row._replace(companion=self._role(role), partial=needed) if isinstance(row, Problem) else row
            for row in found
        )

    def _role(self, role: str) -> str:
        return role if role in self._source.companions else f"{role}.gz"
