"""ncnn's text graph, `NAME.param`, with the weights in `NAME.bin` beside it."""

import re

from zooaudit.graphs.readers.ncnn.lines import PNNX_INPUT
from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening

_START = re.compile(
    rb"""\s*(7767517\s+(-?\d+\s+-?\d+(\s|\Z)|(\d+\s*)?\Z|Input\s)
    |(\d+\s+){2,3}Input[ \t]+\S+[ \t]+0[ \t]+1\s)  # too old to have the magic number""",
    re.VERBOSE,
)


def matches(head: Opening) -> bool:
    return bool(_START.match(head.data)) and not PNNX_INPUT.search(head.data)


def companions(name: str) -> dict[str, str]:
    found = re.fullmatch(r"(.+)\.param(\.gz)?", name, re.IGNORECASE)
    return {"weights": f"{found[1]}.bin"} if found else {}


def read(source: Input) -> Rows:
    from zooaudit.graphs.readers.ncnn import text

    return text.read(source)


READER = Reader(
    format="ncnn-param",
    kind="graph",
    title="an ncnn text graph",
    notes=(
        "`NAME.param`. A `NAME.bin` beside it is hashed, and its size is checked against the layers. A graph that "
        "ncnn refuses still lands, with every cause. Shapes have no batch axis: `input_shapes` takes `[c, h, w]` by "
        "blob or Input layer name, and `[1, c, h, w]` where only that reading fits the graph."
    ),
    schemas=("ncnn-param",),
    matches=matches,
    read=read,
    promised_by=r".+(?<!\.pnnx)\.param",
    companions=companions,
    version=2,
    settings=("input_shapes",),
)
