"""Rows of weights. Graph readers yield `Tensor` and `Metadata` too."""

from typing import NamedTuple


class Tensor(NamedTuple):
    """A stored tensor. The counts and the hash are None if its values were not scanned."""

    name: str
    dtype: str  # a key of `weights.dtypes.DTYPES`, or else the file's own name for it
    shape: list[int]
    elements: int
    bytes: int | None  # as stored; bytes that an earlier tensor shares count there
    nans: int | None = None  # NaN or infinite
    infinities: int | None = None
    minus_infinities: int | None = None
    zeros: int | None = None
    values_hash: str | None = None


class Checkpoint(NamedTuple):
    """A model that is weights alone; one per artifact."""

    framework: str  # safetensors, gguf or pytorch
    parameters: int
    weights_sha256: str | None
    weights_bytes: int | None
    file_type: str | None = None  # GGUF's own name for its mix of types, such as Q4_K_M


class Metadata(NamedTuple):
    """A key that a model file states about itself."""

    key: str
    value: str | None  # text as it is, anything else as JSON; None for a long list
    items: int | None = None  # the length of a list
