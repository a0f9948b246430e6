"""What we keep of a package file."""

from collections.abc import Mapping
from typing import NamedTuple


class PackageFile(NamedTuple):
    """It is kept as the file's survey, so a card can also be read as a table of results."""

    role: str
    problem: str | None = None
    """Why a program could not use it."""
    unread: str | None = None
    """Why we did not look into it."""
    settings: Mapping[str, str] = {}
    """By dotted key, each value as JSON. A long value, such as a vocabulary, is its size and a hash.

    A card or a LICENSE file has `license`, and also `wording`, a hash, if we do not know which licence that is.
    """
    entries: int | None = None
    """How many ids a vocabulary uses."""
    sha256: str | None = None
    """For a Git LFS pointer, that of the file which it stands for."""
