"""TFLite (LiteRT) models."""

from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening


def matches(head: Opening) -> bool:
    return head.data[3:8] == b"\0TFL3"


def read(source: Input) -> Rows:
    from zooaudit.graphs.readers.tflite import graph

    return graph.read(source)


READER = Reader(
    format="tflite",
    kind="graph",
    title="a TFLite model",
    notes=(
        "`loads` says whether the stock interpreter has a kernel for each operator at its version; it does not try "
        "the kernels' own checks of types and shapes. Operators are those of the first subgraph and of what that "
        "calls, and tensors are those of all. Shapes are as stated, with an open batch of 1 unless `input_shapes` "
        "sets it. Up to a million tensors and operators."
    ),
    schemas=("tflite",),
    matches=matches,
    read=read,
    binary=True,
    promised_by=r".+\.tflite",
    settings=("input_shapes",),
)
