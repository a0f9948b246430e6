"""What `zooaudit doctor` says."""

from typing import Literal, NamedTuple


class Diagnosis(NamedTuple):
    area: str
    status: Literal["ok", "note", "fault"]
    message: str
    advice: str | None = None
    """What to do; every fault has it."""
