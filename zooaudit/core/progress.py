"""Progress messages of commands that take a while."""

from collections.abc import Callable

Progress = Callable[[str], None]


class Notice(str):
    """A step that is also shown where there is no terminal, because it explains a long silence."""


def silent(step: str) -> None:
    """For callers that want no progress."""
