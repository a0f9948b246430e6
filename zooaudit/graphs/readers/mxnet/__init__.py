"""MXNet symbol graphs, as JSON or as a pipe table with a row per node. Gives a model, its operators and its faults."""

import re

from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening

_TABLE = re.compile(rb"\s*\|\s*(\d+_[^\n]*?|misc)\s*\|[^|\n]*\|\s*default:\s*\{[^\n]*\"(op|heads)\"\s*:")
_NODES = re.compile(rb'"nodes"\s*:\s*\[')
_MXNET = re.compile(rb'"op"\s*:\s*"null"|"mxnet_version"\s*:')
_ONLY_INDICES = re.compile(rb'\s*\{\s*"arg_nodes"\s*:\s*\[[\d\s,]{30000}')
_STRING = re.compile(rb'"[^"]*"')


def matches(head: Opening) -> bool:
    data = head.data
    if not data.lstrip().startswith(b"{"):
        return bool(_TABLE.match(data[:8192]))
    if b'"tvm_op"' in data or b'"dltype"' in data:  # TVM's executor graph has the same outline
        return False
    if not (nodes := _NODES.search(data)):
        return bool(_ONLY_INDICES.match(data))  # sorted keys put thousands of indices before the first node
    before = _STRING.sub(b"", data[: nodes.start()])
    return before.count(b"{") - before.count(b"}") == 1 and bool(_MXNET.search(data))


def read(source: Input) -> Rows:
    from zooaudit.graphs.readers.mxnet import document as mxnet_document
    from zooaudit.graphs.readers.mxnet import rows

    document = yield from mxnet_document.parse(source)
    yield from rows.rows(document, source.settings.get("input_shapes") or {}, source.companions.get("weights"))


def _companions(name: str) -> dict[str, str]:
    found = re.fullmatch(r"(.+)-symbol\.json(\.gz)?", name)
    return {"weights": f"{found[1]}-0000.params"} if found else {}


READER = Reader(
    format="mxnet-symbol",
    kind="graph",
    title="an MXNet symbol graph",
    notes=(
        "MXNet 0.8 to 2.0, as JSON or as a pipe table with one row per node. Most files do not state their input size: "
        "set `input_shapes` to get shapes and MACs. MACs count convolutions and dense layers, also in fused subgraphs. "
        "`PREFIX-0000.params` beside `PREFIX-symbol.json` is hashed, and checked to be whole."
    ),
    schemas=("mxnet-symbol",),
    matches=matches,
    read=read,
    version=2,
    promised_by=r".+-symbol\.json",
    companions=_companions,
    settings=("input_shapes",),
)
