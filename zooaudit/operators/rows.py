"""Rows of operator catalogs, in a zoo or built in, and the workloads that graphs share with tuning logs."""

from typing import NamedTuple

from zooaudit.core.rows import Json


class Catalog(NamedTuple):
    """A catalog as a whole; one per file."""

    framework: str | None


class CatalogOp(NamedTuple):
    """An operator that a catalog lists."""

    op_type: str
    category: str | None = None
    type_index: int | None = None
    weights: list[str] | None = None  # in the order in which they are stored
    complete: bool = True  # False when a part of its entry could not be read
    alias_of: str | None = None  # this and the next two: built-in tables only
    built: bool | None = None
    unknown_attrs: str | None = None  # refused or ignored
    extra: Json | None = None


class CatalogAttr(NamedTuple):
    """An attribute of such an operator."""

    op_type: str
    name: str
    key: str  # what a graph writes: the id in ncnn, else the name
    type: str | None = None
    default_value: str | None = None  # in the one spelling of `operators.defaults`
    default_key: str | None = None  # of the attribute whose value is the default
    required: bool | None = None
    choices: list[str] | None = None
    extra: Json | None = None


class Workload(NamedTuple):
    """A convolution or dense layer in neutral terms. Built by `operators.workloads`."""

    workload_id: str
    op: str
    input: list[int]
    kernel: list[int]
    strides: list[int] | None
    padding: list[int] | None
    dilation: list[int] | None
    output_padding: list[int] | None
    groups: int | None
    dtype: str
    out_dtype: str
    layout: str | None
    macs: int | None
    label: str
