"""Turn the text of a pnnx graph into rows."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from zooaudit.core.rows import Problem, layout
from zooaudit.graphs.readers.ncnn import lines
from zooaudit.graphs.readers.ncnn.rule import Dims, Partial
from zooaudit.graphs.readers.pnnx.items import items
from zooaudit.graphs.readers.pnnx.sizes import Record, Sizer
from zooaudit.graphs.rows import Fault, Model, Op, WeightType
from zooaudit.operators.kinds import op_kind
from zooaudit.reading.contract import Rejected, Rows
from zooaudit.reading.fields import Fields
from zooaudit.reading.input import Input, to_json
from zooaudit.reading.validation import schema

# Newer versions of pnnx write more parameters. One that has PyTorch's default value is not an edit.
DEFAULTS = {"groups": 1, "dilation": 1, "output_padding": 0, "padding": 0, "padding_mode": "zeros"}
WEIGHT_TYPES = {"f64": "float64", "f32": "float32", "f16": "float16", "bf16": "bfloat16", "i8": "int8", "u8": "uint8"}


def read(source: Input) -> Rows:
    header, body = lines.split_header(source)
    yield layout(str(header.magic))
    rules = schema("pnnx-param")
    shape = Fields(rules)
    numbered: list[tuple[int, Record]] = []
    lost = 0
    for line, text in body:
        message = "not an operator: expected a type, a name, two counts and that many operands"
        if found := lines.columns(text):
            record = dict(zip(("type", "name", "inputs", "outputs"), found[:4], strict=True)) | items(found[4])
            shape.observe(record)
            if not (problem := rules.violation(record, line)):
                numbered.append((line, record))
                continue
            message = problem.message
        lost += 1
        yield Problem("bad_line", message, line, text=text[:1000])
    yield from shape.fields()
    if not numbered:
        raise Rejected("no_operators", "no line of the graph is a usable operator", header.line)
    counts = f"the header says {header.layers} operators and the file has {len(numbered) + lost}"
    if header.layers > len(numbered) + lost:
        yield Problem("cut_short", f"{counts}: it was cut, or is still being written", header.line)
    elif header.layers < len(numbered):
        yield Fault("layer_count_too_low", "header", f"{counts}, so pnnx drops the last", False, line=header.line)
    yield from _weight_types([record for _, record in numbered])
    yield from _rows(source, numbered, complete=not lost and header.layers <= len(numbered))


def _weight_types(records: list[Record]) -> Iterator[WeightType]:
    counts: Counter[str] = Counter()
    for weight in (weight for record in records for weight in record["weights"].values()):
        if dtype := WEIGHT_TYPES.get(weight["dtype"]):
            counts[dtype] += math.prod(size or 0 for size in weight["shape"])
    return (WeightType(dtype, min(count, 2**62)) for dtype, count in counts.items())


def _rows(source: Input, numbered: list[tuple[int, Record]], *, complete: bool) -> Rows:
    records = [record for _, record in numbered]
    stated: dict[str, Partial] = {name: tuple(each["shape"]) for r in records for name, each in r["shapes"].items()}
    sizer = Sizer(records, stated, dict(_chosen(records, source.settings.get("input_shapes"))))
    origins: dict[str, tuple[int, int]] = {}
    inputs: list[str] = []
    ops, workloads = [], {}
    reason = None if complete else "some operators are missing or could not be read"
    for position, (line, record) in enumerate(numbered):
        op_type, kind = record["type"], _kind(record)
        for operand in record["inputs"]:
            if operand not in origins:
                origins[operand] = (-1 - len(inputs), 0)
                inputs.append(operand)
                message = f"{op_type} {record['name']} reads the operand {operand}, which no earlier operator produces"
                yield Fault("blob_never_produced", op_type, message, False, position, line)
        sized = sizer.size(record, kind)
        reason = reason or sized.unknown
        if sized.mismatch:
            yield Fault(
                "shape_mismatch", op_type, f"{op_type} {record['name']} {sized.mismatch}", False, position, line
            )
        if sized.workload:
            workloads[sized.workload.workload_id] = sized.workload
        sizes = [None if None in each["shape"] else math.prod(each["shape"]) for each in record["weights"].values()]
        ops.append(
            Op(
                position=position,
                parent=None,
                line=line,
                name=record["name"],
                op_type=op_type,
                op_kind=kind,
                attrs=to_json(record["params"]),
                attr_keys=list(record["params"]),
                essence=to_json(dict(_essence(record))).decode(),
                producers=[origins[operand][0] for operand in record["inputs"]],
                ports=[origins[operand][1] for operand in record["inputs"]],
                output_shapes=None if None in sized.shapes else [list(each or ()) for each in sized.shapes],
                parameters=lines.total(sizes),
                macs=sized.macs,
                workload_id=sized.workload.workload_id if sized.workload else None,
                extra=to_json({"other": record["other"]}) if "other" in record else None,
            )
        )
        origins |= {operand: (position, port) for port, operand in enumerate(record["outputs"])}
        inputs += record["outputs"] if op_type == "pnnx.Input" else []
    yield from ops
    yield from workloads.values()
    outputs = [operand for record in records if record["type"] == "pnnx.Output" for operand in record["inputs"]]
    parameters = lines.total([op.parameters for op in ops]) if complete else None
    macs = lines.total([op.macs for op in ops]) if complete else None
    weights = source.companions.get("weights")
    dtypes = {name: _dtype(each["dtype"]) for record in records for name, each in record["shapes"].items()}

    def terminal(operand: str) -> dict[str, Any]:
        return {"name": operand, "shape": stated.get(operand), "dtype": dtypes.get(operand)}

    yield Model(
        framework="pnnx",
        ops=len(ops),
        parameters=parameters,
        macs=macs,
        unknown_reason=(reason or "a size is unknown or beyond 64 bits") if None in (parameters, macs) else None,
        inputs=to_json([terminal(operand) for operand in inputs]),
        outputs=to_json([terminal(operand) for operand in outputs]),
        weights_sha256=weights.full_sha256 if weights else None,
        weights_bytes=weights.full_size if weights else None,
    )


def _dtype(written: str) -> str | None:
    """From pnnx's `f32` or `u8` to NumPy's name."""
    bits = written.lstrip("bcfiu")
    kind = {"f": "float", "bf": "bfloat", "i": "int", "u": "uint", "c": "complex"}.get(written.removesuffix(bits))
    return kind + bits if kind else written or None


def _chosen(records: list[Record], setting: Any) -> Iterator[tuple[str, Dims]]:
    for record in records if isinstance(setting, Mapping) else ():
        for operand in record["outputs"] if record["type"] == "pnnx.Input" else ():
            shape = setting.get(operand) or setting.get(record["name"])
            if isinstance(shape, list | tuple) and all(isinstance(size, int) and 0 <= size < 2**31 for size in shape):
                yield operand, tuple(shape)


def _kind(record: Record) -> str:
    kind, groups = op_kind("pnnx", record["type"]), record["params"].get("groups", 1)
    weight = record["weights"].get("weight") or record["shapes"].get("".join(record["inputs"][1:2]))
    return "depthwise_conv" if kind == "conv" and groups != 1 and weight and weight["shape"][1:2] == [1] else kind


def _essence(record: Record) -> Iterator[tuple[str, Any]]:
    for name, value in record["params"].items():
        values = value if isinstance(value, list) else [value]
        if value is not None and (name not in DEFAULTS or any(each != DEFAULTS[name] for each in values)):
            yield name, value
    for name, tensor in record["weights"].items():
        # Older versions name a constant's one weight after the operator.
        yield "@data" if record["type"] == "pnnx.Attribute" else f"@{name}", tensor
