"""PyTorch checkpoints, as a zip or in the older form. Nothing is ever unpickled: the opcodes are only followed."""

import re

from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening
from zooaudit.reading.one_pass import OnePass
from zooaudit.weights.readers import _shards

ZIP = b"PK\x03\x04"
OLDER_FORM = re.compile(rb"\x80[\x02-\x05](\x95.{8})?\x8a\x0a\x6c\xfc\x9c\x46|L?119547037146038801333356L?\n", re.S)
_FIRST_ENTRY = re.compile(rb"[^/]+/(data/\d+|extra/[^/]+|code/.+\.py)FB", re.S)  # TorchScript has `data.pkl` later
_PICKLE = re.compile(rb"\x80[\x02-\x05]|\(?[ci][\w.]+\n[\w.]+\n|\([dl]p0\n|[}\]]q\0")


def matches(head: Opening) -> bool:
    data = head.data
    if data.startswith(ZIP):
        return b"/data.pkl" in data or bool(_FIRST_ENTRY.match(data, 30, 500))
    if OLDER_FORM.match(data):
        return True
    if _PICKLE.match(data):  # `torch.load` would run a plain pickle too, before it notices that it is no checkpoint
        from zooaudit.weights.readers.pytorch.imports import starts_dangerously

        return starts_dangerously(data)
    return _shards.indexed_extension(head) in ("bin", "pt", "pth")


def survey(file: OnePass) -> Rows:
    from zooaudit.weights.readers.pytorch import files

    start = file.at(0, min(file.size, 4096))
    if start.startswith(ZIP):
        return files.survey_zip(file)
    if OLDER_FORM.match(start):
        return files.survey_older_form(file)
    return files.survey_plain_pickle(file) if _PICKLE.match(start) else _shards.survey_index(file)


def read(source: Input) -> Rows:
    from zooaudit.weights.readers import _checkpoint

    return _checkpoint.read(source, "pytorch")


READER = Reader(
    format="pytorch",
    kind="checkpoint",
    title="a PyTorch checkpoint",
    notes=(
        "What `torch.save` and `torch.jit.save` write, as a zip or in the older form, also in shards with an index. "
        "It is never unpickled. Tensors are named by their keys, and tied weights count once in `parameters`. A "
        "compressed storage, or a view with gaps, is listed but not scanned. A plain pickle is taken only if its "
        "first 64 KiB import something dangerous. A pickle may have up to 256 MiB and 5 million opcodes. The tar "
        "files of PyTorch 0.1 are not read."
    ),
    schemas=("pytorch", "shard-index"),
    matches=matches,
    survey=survey,
    read=read,
    reads_only_surveys=True,
    binary=True,
    promised_by=r".+\.pth?|pytorch_model.*\.bin(\.index\.json)?",
    named=_shards.shards,
)
