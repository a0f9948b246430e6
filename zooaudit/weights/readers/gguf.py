"""GGUF, the format of llama.cpp: one file, or splits with the first as their lead file."""

import re
from typing import NamedTuple

from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening
from zooaudit.reading.one_pass import OnePass
from zooaudit.reading.survey import Survey
from zooaudit.weights.readers._shards import numbered_siblings

_START = re.compile(rb"GGUF(.\0\0\0|\0\0\0.)", re.S)


class Split(NamedTuple):
    """What a file that is one of several says of itself."""

    number: int  # from 0
    files: int
    tensors: int | None  # in all files


def matches(head: Opening) -> bool:
    return bool(_START.match(head.data))


def splits(name: str, survey: Survey) -> list[str]:
    return list(numbered_siblings(name)) if survey.rows(Split) or survey.rejection else []


def survey(file: OnePass) -> Rows:
    from zooaudit.weights.readers import _gguf_file

    return _gguf_file.survey(file)


def read(source: Input) -> Rows:
    from zooaudit.weights.readers import _gguf_file

    return _gguf_file.read(source)


READER = Reader(
    format="gguf",
    kind="checkpoint",
    title="a GGUF model",
    notes=(
        "Versions 2 and 3, in either byte order. Of the splits `NAME-00001-of-00002.gguf`, the first leads. Shapes "
        "are outermost first, as in NumPy. In block types such as Q4_K, values count as zero or not finite when the "
        "scales of their block are. The header may have up to 256 MiB."
    ),
    schemas=("gguf",),
    matches=matches,
    survey=survey,
    read=read,
    reads_only_surveys=True,
    binary=True,
    promised_by=r".+\.gguf",
    named=splits,
)
