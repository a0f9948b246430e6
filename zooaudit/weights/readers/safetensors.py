"""safetensors: one file, or shards with `model.safetensors.index.json` as their lead file."""

import re

from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening
from zooaudit.reading.one_pass import OnePass
from zooaudit.weights.readers import _shards

# There is no magic number: a header length under 4 GiB is followed by a JSON object.
_START = re.compile(rb'.{4}\0{4}\{\s*["}]', re.S)


def matches(head: Opening) -> bool:
    return bool(_START.match(head.data)) or _shards.indexed_extension(head) == "safetensors"


def survey(file: OnePass) -> Rows:
    from zooaudit.weights.readers import _safetensors_file

    is_index = not _START.match(file.at(0, min(file.size, 4096)))
    return _shards.survey_index(file) if is_index else _safetensors_file.survey(file)


def read(source: Input) -> Rows:
    from zooaudit.weights.readers import _checkpoint

    return _checkpoint.read(source, "safetensors")


READER = Reader(
    format="safetensors",
    kind="checkpoint",
    title="a safetensors checkpoint",
    notes=(
        "One file, or shards led by their index, or else by the first shard. The tensors must cover the data exactly, "
        "as the library demands. `config.json` beside it is a companion. The header may have up to 100 MB."
    ),
    schemas=("safetensors", "shard-index"),
    matches=matches,
    survey=survey,
    read=read,
    reads_only_surveys=True,
    binary=True,
    promised_by=r".+\.safetensors(\.index(\.\w+)?\.json)?",
    companions=lambda _: {"config": "config.json"},
    named=_shards.shards,
)
