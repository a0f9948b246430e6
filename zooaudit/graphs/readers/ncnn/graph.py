"""Turn the layers of an ncnn graph, text or binary, into rows: model, ops, workloads and faults."""

from collections.abc import Iterator

from zooaudit.graphs.readers.ncnn.inputs import Inferred, infer
from zooaudit.graphs.readers.ncnn.lines import MAGIC, Header, total
from zooaudit.graphs.readers.ncnn.rule import is_whole
from zooaudit.graphs.readers.ncnn.weights import weight_rows
from zooaudit.graphs.readers.ncnn.wiring import Node, Wiring, place_flaw, wire
from zooaudit.graphs.rows import Fault, Model, Op, OpWeights, Output
from zooaudit.reading.contract import Batch, Rows
from zooaudit.reading.input import Input, to_json


def rows(source: Input, header: Header, nodes: list[Node], lost: int = 0) -> Rows:
    """`lost` counts the parts of the file that could not be read as layers."""
    wiring = wire(nodes)
    loaded = nodes[: header.layers] if header.layers > 0 else nodes
    yield from _header_faults(header, nodes, loaded, wiring, lost)
    yield from _shared_blob_faults(loaded, wiring)
    if weights := source.companions.get("weights"):
        yield from weight_rows(weights, loaded, complete=not lost and len(loaded) == header.layers)
        with_weights = (position for position, node in enumerate(loaded) if node.layer.parameters)
        yield from (OpWeights(position, str(place)) for place, position in enumerate(with_weights))
    inferred = infer(nodes, wiring, source.settings.get("input_shapes"))
    ops, workloads = [], {}
    for position, (node, step, sources) in enumerate(zip(nodes, inferred.steps, wiring.sources, strict=True)):
        layer, workload_id = node.layer, None
        if layer.flaws or step.flaw:
            for flaw in filter(None, [*layer.flaws, step.flaw]):
                yield from place_flaw(flaw, position, node, len(loaded))
        if step.workload:
            workloads[workload_id := step.workload.workload_id] = step.workload
        keys = layer.attr_keys if position < len(loaded) else ["*"]  # a layer that ncnn never loads is not judged
        described = (layer.op_type, layer.kind, layer.attrs, keys, layer.essence)
        sized = (step.listed, layer.parameters, step.macs, workload_id)
        ops.append((position, None, node.line, node.name, *described, *sources, *sized, None))
    yield Batch(Op, ops)
    yield from (Output(blob, *origin) for blob, origin in wiring.outputs.items())
    yield from workloads.values()
    cut = lost or header.layers > len(nodes)
    parameters = None if cut else total([node.layer.parameters for node in nodes])
    macs = None if cut else total([step.macs for step in inferred.steps])
    reason = None
    if parameters is None or macs is None:
        reason = "some layers are missing or could not be read" if cut else _unknown_reason(nodes, wiring, inferred)
    # The file states no types: callers give and take floats, but for the indexes that Embed reads.
    indexes = {blob for node in nodes if node.layer.op_type == "Embed" for blob in node.inputs}
    inputs = [
        {"name": blob, "shape": shape, "dtype": "int32" if blob in indexes else "float32"}
        for blob, shape in inferred.stated.items()
    ]
    yield Model(
        framework="ncnn",
        ops=len(nodes),
        parameters=parameters,
        macs=macs,
        unknown_reason=reason,
        inputs=to_json(inputs),
        outputs=to_json([{"name": blob, "shape": None, "dtype": "float32"} for blob in wiring.outputs]),
        weights_sha256=weights.full_sha256 if weights else None,
        weights_bytes=weights.full_size if weights else None,
    )


def _unknown_reason(nodes: list[Node], wiring: Wiring, inferred: Inferred) -> str:
    """Explain an unknown total: go back from the first layer without a count to the first unknown shape."""
    steps = inferred.steps
    lacking = (at for at, step in enumerate(steps) if step.macs is None or nodes[at].layer.parameters is None)
    if (position := next(lacking, None)) is None:
        return "a total does not fit in 64 bits"
    first = nodes[position]
    while not steps[position].stop:
        for blob, producer, port in zip(nodes[position].inputs, *wiring.sources[position], strict=True):
            if blob in inferred.used and not is_whole(inferred.used[blob]):
                setting = f'input_shapes = {{ "{blob}" = [c, h, w] }}'
                return f"{first} needs the shape of the input {blob}, which the file does not state: set `{setting}`"
            if producer >= 0 and not is_whole(steps[producer].shapes[port]):
                position = producer
                break
        else:
            return f"{nodes[position]} has parameters from which no size follows"
    flaw = steps[position].flaw
    hint = "; `input_shapes` sets another input size" if flaw and flaw.code == "shape_mismatch" else ""
    return f"{nodes[position]} {steps[position].stop}{hint}"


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


def _shared_blob_faults(loaded: list[Node], wiring: Wiring) -> Iterator[Fault]:
    """ncnn frees a blob after its first reader. It can compute a constant again, but the input is gone by then."""
    constants: set[int] = set()
    first_readers: dict[tuple[int, int], int] = {}
    for position, (node, (producers, ports)) in enumerate(zip(loaded, wiring.sources, strict=False)):
        if node.layer.op_type != "Input" and constants.issuperset(producers):
            constants.add(position)
        for blob, producer, port in zip(node.inputs, producers, ports, strict=True):
            first = first_readers.setdefault((producer, port), position)
            if first != position and producer not in constants:
                message = f"{node} reads the blob {blob}, which ncnn frees once {loaded[first]} has read it"
                yield Fault("blob_shared", "Split", f"{message}: a Split is missing", False, position, node.line)
