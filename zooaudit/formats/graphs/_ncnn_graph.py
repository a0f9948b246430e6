"""Takes the layers of an ncnn graph, text or binary; gives its rows: model, ops, workloads and faults."""

from collections.abc import Iterator

from zooaudit.formats.base.contract import Batch, Rows
from zooaudit.formats.base.input import Input, to_json
from zooaudit.formats.graphs._ncnn_lines import MAGIC, Header
from zooaudit.formats.graphs._ncnn_weights import weight_faults
from zooaudit.formats.graphs._ncnn_wiring import Node, Wiring, located, wire
from zooaudit.records.graphs import Fault, Model, Op


def rows(source: Input, header: Header, nodes: list[Node], lost: int = 0) -> Rows:
    """`lost` counts the parts of the file that could not be read as layers."""
    wiring = wire(nodes)
    loaded = nodes[: header.layers] if header.layers > 0 else nodes
    yield from _header_faults(header, nodes, loaded, wiring, lost)
    for position, node in enumerate(nodes):
        for flaw in node.layer.flaws:
            yield from located(flaw, position, node, len(loaded))
    if weights := source.companions.get("weights"):
        yield from weight_faults(weights, loaded, complete=not lost and len(loaded) == header.layers)
    ops = [
        (
            position,
            None,
            line,
            name,
            layer.op_type,
            layer.kind,
            layer.attrs,
            layer.attr_keys,
            layer.essence,
            producers,
            ports,
            None,
            layer.parameters,
            None,
            None,
            None,
        )
        for position, ((line, name, _, _, layer), (producers, ports)) in enumerate(
            zip(nodes, wiring.sources, strict=True)
        )
    ]
    yield Batch(Op, ops)
    counts = [node.layer.parameters for node in nodes]
    yield Model(
        "ncnn",
        len(nodes),
        None if None in counts else sum(filter(None, counts)),
        None,
        "shapes are not inferred",
        to_json([{"name": name, "shape": None} for name in wiring.inputs]),
        to_json([{"name": name, "shape": None} for name in wiring.outputs]),
        weights_sha256=weights.sha256 if weights else None,
        weights_bytes=weights.size if weights else None,
    )


def _header_faults(header: Header, nodes: list[Node], loaded: list[Node], wiring: Wiring, lost: int) -> Iterator[Fault]:
    def fault(code: str, message: str, *, refused: bool = True) -> Fault:
        return Fault(code, "header", message, refused, line=header.line)

    if header.magic != MAGIC:
        yield fault("bad_magic", f"the graph does not start with {MAGIC}, so ncnn refuses it as too old")
    if header.layers <= 0 or header.blobs <= 0:
        yield fault("bad_counts", "the header must give a layer count and a blob count, both above 0")
    if header.layers > len(nodes) + lost:
        yield fault("layer_count_too_high", f"the header says {header.layers} layers and the file has {len(nodes)}")
    if len(loaded) < len(nodes):
        message = f"the header says {header.layers} layers and the file has {len(nodes)}"
        message += f", so ncnn drops those from {nodes[len(loaded)].name} on"
        yield fault("layer_count_too_low", message, refused=False)
    unfed = {blob: position for blob, position in wiring.unproduced.items() if position < len(loaded)}
    if 0 < header.blobs < (slots := sum(len(node.outputs) for node in loaded) + len(unfed)):
        message = f"the header says {header.blobs} blobs and the layers need {slots}, so ncnn overwrites memory"
        yield fault("blob_count_too_low", message)
    for blob, position in unfed.items():
        node = nodes[position]
        message = f"{node} reads the blob {blob}, which no earlier layer produces, so it has no data"
        yield Fault("blob_never_produced", node.layer.op_type, message, False, position, node.line)
