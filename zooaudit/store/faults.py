"""Explains a disk or database error in one sentence. Any other error is a bug, and keeps its traceback."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from zooaudit.core.errors import ZooauditError

_NO_ROOM = tuple(os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG))
# DuckDB raises one type for most of these, so only its text tells them apart.
_DAMAGE = ("corrupt", "not a valid duckdb", "read enough bytes", "replaying wal", "deserialize", "wal does not match")
_OF_STORAGE = (OSError, duckdb.IOException, duckdb.FatalException, duckdb.SerializationException)


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, duckdb.Error) as error:
        if sentence := in_words(error, folder):
            raise ZooauditError(sentence) from error
        raise


def in_words(error: BaseException, folder: Path) -> str | None:
    if not isinstance(error, OSError | duckdb.Error) or isinstance(error, BrokenPipeError):
        return None
    text = str(error).partition("\n")[0].rstrip(".")
    if cause := _no_room(error):
        return f"There is no room to write in {folder} ({cause}); free some space and run again."
    if isinstance(error, duckdb.OutOfMemoryException):
        return f"DuckDB ran out of memory in {folder}; raise `memory_mb` and run again."
    if "database file with version number" in text:
        return f"The warehouse in {folder} was written by a newer DuckDB; upgrade zooaudit."
    if _is_damage(error):
        return f"The warehouse in {folder} is damaged ({text}); `zooaudit doctor` says how to restore it."
    if "Could not set lock" in text:
        return f"Another program has a private file of {folder} open ({text}); close it and run again."
    if isinstance(error, _OF_STORAGE) or "Failed to commit" in text:
        return f"A read or write failed while working on {folder} ({text}); mend that and run again."
    return None


def may_pass(error: BaseException) -> bool:
    """Whether trying again in a moment could help."""
    return isinstance(error, OSError | duckdb.IOException) and not (_no_room(error) or _is_damage(error))


def _no_room(error: BaseException) -> str | None:
    return next((cause for cause in _NO_ROOM if cause in str(error)), None)


def _is_damage(error: BaseException) -> bool:
    text = str(error).partition("\n")[0].lower()
    return isinstance(error, duckdb.Error) and any(sign in text for sign in _DAMAGE)
