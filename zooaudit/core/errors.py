"""Errors that are told to the user in one sentence, with no traceback."""


class ZooauditError(Exception):
    """The work could not be done: the warehouse is busy, damaged or out of space. Exit status 3."""

    exit_status = 3


class UsageError(ZooauditError):
    """Wrong usage or config. Exit status 2."""

    exit_status = 2


def is_signal(error: BaseException) -> bool:
    """Whether a signal caused the error. During a query, DuckDB raises its own error in place of KeyboardInterrupt."""
    return type(error) is RuntimeError and str(error) == "Query interrupted"
