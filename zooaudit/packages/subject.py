"""Package files have no reader. Each is described while it is hashed, and `inventory` gives it to its model."""

from typing import BinaryIO

from zooaudit.packages.roles import role_of
from zooaudit.store.subject import Subject


def describe(name: str, raw: BinaryIO, size: int) -> str | None:
    if role := role_of(name):
        from zooaudit.packages.describing import survey

        return survey(role, name, raw, size)
    return None


SUBJECT = Subject("packages", "package", {}, describe=describe)
