"""OpenVINO's IR: the graph in `NAME.xml`, with the weights in `NAME.bin` beside it."""

import re

from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening
from zooaudit.reading.survey import Survey

_START = re.compile(rb"\s*(<\?xml[^>]*>\s*)?(<!--((?!-->).)*-->\s*)*<net\s[^>]*\bversion\s*=\s*[\"']\d+[\"']", re.S)


def matches(head: Opening) -> bool:
    return bool(_START.match(head.data))


def weights_file(name: str, _: Survey) -> list[str]:
    return [f"{name.rpartition('.')[0] or name}.bin"]


def read(source: Input) -> Rows:
    from zooaudit.graphs.readers.openvino import graph

    return graph.read(source)


READER = Reader(
    format="openvino-ir",
    kind="graph",
    title="an OpenVINO IR",
    notes=(
        "Versions 10 and 11: `NAME.xml` of up to 128 MiB, with `NAME.bin` beside it. `loads` judges the operators, "
        "the edges and the weights, but not the operators' own checks of types and shapes. Shapes are as stated. "
        "`input_shapes` sets an open batch; any other open size leaves the MACs unknown."
    ),
    schemas=("openvino-ir",),
    matches=matches,
    read=read,
    named=weights_file,
    settings=("input_shapes",),
)
