"""Git LFS pointers: the small text files that stand in a repository in place of large ones."""

import re
from typing import NamedTuple

LONGEST_BYTES = 1024
_START = re.compile(rb"(<{7}[^\n]*\n)?version https://(git-lfs|hawser)\.github\.com/spec/")


class Pointer(NamedTuple):
    """What it says of the file that it stands for."""

    sha256: str | None
    size: int | None
    has_conflict: bool
    """A merge left two pointers in it."""


def parse_pointer(data: bytes) -> Pointer | None:
    if not _START.match(data):
        return None
    sha256, size = re.search(rb"\noid sha256:([0-9a-f]+)", data), re.search(rb"\nsize (\d{1,18})\b", data)
    return Pointer(sha256[1].decode() if sha256 else None, int(size[1]) if size else None, b"<<<<<<<" in data)
