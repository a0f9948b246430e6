"""pnnx's own graph of PyTorch operators, `NAME.pnnx.param`, with the weights in `NAME.pnnx.bin` beside it."""

import re

from zooaudit.graphs.readers.ncnn.lines import PNNX_INPUT
from zooaudit.graphs.readers.ncnn.param import companions
from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening

_START = re.compile(rb"\s*7767517\s+-?\d+\s+-?\d+\s")


def matches(head: Opening) -> bool:
    return bool(_START.match(head.data) and PNNX_INPUT.search(head.data))


def read(source: Input) -> Rows:
    from zooaudit.graphs.readers.pnnx import graph as pnnx_graph

    return pnnx_graph.read(source)


READER = Reader(
    format="pnnx-param",
    kind="graph",
    title="a pnnx graph",
    notes=(
        "`NAME.pnnx.param`; a `NAME.pnnx.bin` beside it is hashed. Shapes have a batch axis, and MACs hold for the "
        "stated batch. Where the file states none, `input_shapes` (by operand or `pnnx.Input` name) and rules for "
        "the common operators give them. The `NAME.ncnn.param` that pnnx also writes is an ordinary ncnn graph."
    ),
    schemas=("pnnx-param",),
    matches=matches,
    read=read,
    promised_by=r".+\.pnnx\.param",
    companions=companions,
    version=2,
    settings=("input_shapes",),
)
