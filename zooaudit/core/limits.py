"""How large an input may be. Past a limit the file is refused; `[limits]` in the config moves them."""

from dataclasses import dataclass

MIB = 2**20
GIB = 2**30


@dataclass(frozen=True)
class Limits:
    """Sizes in bytes."""

    file_bytes: int = 32 * GIB
    document_bytes: int = GIB  # a text file that has to be held in memory whole
    line_bytes: int = 64 * MIB  # in a file that is read line by line
    unpacked_bytes: int = 16 * GIB
    unpacked_ratio: int = 400  # past 64 MiB; real logs and traces pack 5 to 50 times
