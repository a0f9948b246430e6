"""Rows of model graphs."""

from typing import NamedTuple

from zooaudit.core.rows import Json, Severity
from zooaudit.reading.input import Absence


class Model(NamedTuple):
    """A graph as a whole; one per file."""

    framework: str  # mxnet, ncnn, pnnx, onnx, tflite or openvino
    ops: int  # top-level operators
    parameters: int | None
    macs: int | None
    unknown_reason: str | None  # why a total is None: the node that stopped it, and the setting that would help
    inputs: Json  # [{"name": ..., "shape": [...] or null}] in graph order; shapes as the file states them
    outputs: Json  # the same for outputs; the shape is null unless the file states it
    written_by: str | None = None
    opset: int | None = None  # ONNX: of the default domain
    weights_sha256: str | None = None
    weights_bytes: int | None = None
    extra: Json | None = None  # fields that our schema does not know


class Op(NamedTuple):
    """An operator node. Top-level nodes are numbered from 0 in file order, and nested ones follow them."""

    position: int
    parent: int | None  # position of the node whose subgraph or function holds this one
    line: int | None
    name: str
    op_type: str  # as written
    op_kind: str
    attrs: Json  # by name, values as written
    attr_keys: list[str]  # the keys that a runtime would judge, as the file writes them (ncnn: ids)
    essence: str  # JSON object that is equal for equal behaviour: canonical values, no defaults, no hints or names
    producers: list[int]  # per data input: the producing op's position, or -1 - k for the graph's input k
    ports: list[int]  # per data input: which output of the producer
    output_shapes: list[list[int | None]] | None
    parameters: int | None
    macs: int | None
    workload_id: str | None
    extra: Json | None = None


class OpWeights(NamedTuple):
    """Which weights an operator uses. Keys compare only between models with the same `weights_sha256`."""

    position: int
    weights_key: str  # ONNX: a hash of their values; MXNet: their names; ncnn: their place in the `.bin`


class WeightType(NamedTuple):
    """How many weights are stored in one type, for a format whose tensors are not listed."""

    dtype: str
    elements: int


class Output(NamedTuple):
    """The operator that gives a named output of the graph."""

    name: str
    position: int
    port: int


class Fault(NamedTuple):
    """Something in a graph that a runtime refuses, or loads and gets wrong, and that its tables alone do not show."""

    code: str
    subject: str  # with `code`, what makes two faults the same fault: an op type and attribute, never a node
    message: str
    refused: bool  # the graph does not load
    position: int | None = None
    line: int | None = None
    runtime: str | None = None  # a built-in runtime such as "ncnn 20260526"; None: all of the framework
    severity: Severity = "warning"  # when not refused

    @classmethod
    def of_absent_weights(cls, file: str, absence: Absence) -> "Fault":
        """A file that only we cannot read proves nothing about the runtime."""
        if absence in (Absence.MISSING, Absence.OUTSIDE):
            return cls("weights_missing", "weights", f"{file} {absence}", True)
        return cls("unjudged_op", "weights", f"its weights cannot be judged: {file} {absence}", False, severity="note")
