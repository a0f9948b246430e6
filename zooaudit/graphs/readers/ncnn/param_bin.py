"""ncnn's binary graph, `NAME.param.bin`, with the weights in `NAME.bin` beside it."""

import re

from zooaudit.graphs.readers.ncnn.lines import MAGIC
from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening


def matches(head: Opening) -> bool:
    return head.data.startswith(MAGIC.to_bytes(4, "little"))


def companions(name: str) -> dict[str, str]:
    found = re.fullmatch(r"(.+)\.param\.bin(\.gz)?", name, re.IGNORECASE)
    return {"weights": f"{found[1]}.bin"} if found else {}


def read(source: Input) -> Rows:
    from zooaudit.graphs.readers.ncnn import binary as ncnn_binary

    return ncnn_binary.read(source)


READER = Reader(
    format="ncnn-param-bin",
    kind="graph",
    title="an ncnn binary graph",
    notes=(
        "`NAME.param.bin`, as `ncnn2mem` writes it, read like the text graph. It holds no names: layers are called "
        "`layer_POSITION`, custom types `custom_INDEX`, and blobs go by their numbers, in `input_shapes` too. A "
        "setting with a single shape serves a graph with a single input, whatever name it gives."
    ),
    schemas=("ncnn-param-bin",),
    matches=matches,
    read=read,
    binary=True,
    promised_by=r".+\.param\.bin",
    companions=companions,
    version=2,
    settings=("input_shapes",),
)
