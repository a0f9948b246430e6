"""Find the output shapes, MACs and workload of each pnnx operator, or the reason why they are unknown."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, cast

from zooaudit.graphs.readers.ncnn.rule import MULTIPLYING, Dims, Mismatch, Partial, is_whole, show
from zooaudit.graphs.readers.pnnx import macs, shapes
from zooaudit.operators.rows import Workload

Record = dict[str, Any]
DTYPES = {"f16": "float16", "bf16": "bfloat16", "f64": "float64", "i8": "int8", "u8": "uint8"}
_PYTORCH = ("nn.", "F.", "torch.", "Tensor.", "pnnx.", "prim::", "aten::", "torchvision.", "torchaudio.")
_UNUSABLE = (ArithmeticError, LookupError, StopIteration, TypeError, ValueError)  # parameters are of any type


class Sized(NamedTuple):
    shapes: list[Partial]
    macs: int | None
    workload: Workload | None
    mismatch: str | None
    unknown: str | None  # why `macs` is None


class Sizer:
    """Uses the shapes in the file unless `input_shapes` contradicts one, and infers the others."""

    def __init__(self, records: list[Record], stated: dict[str, Partial], chosen: dict[str, Dims]) -> None:
        agreed = all(_fits(stated.get(operand), shape) for operand, shape in chosen.items())
        inputs = [operand for record in records if record["type"] == "pnnx.Input" for operand in record["outputs"]]
        self._shapes = (stated if agreed else {operand: stated.get(operand) for operand in inputs}) | chosen
        self._causes: dict[str, str] = {}

    def size(self, record: Record, kind: str) -> Sized:
        params = record["params"] | {f"@{name}": tensor["shape"] for name, tensor in record["weights"].items()}
        xs = [self._shapes.get(operand) for operand in record["inputs"]]
        mismatch = None
        if all(map(is_whole, xs)) and not all(is_whole(self._shapes.get(each)) for each in record["outputs"]):
            try:
                self._shapes.update(_apply(record, kind, params, cast("list[Dims]", xs)))
            except Mismatch as error:
                mismatch = str(error)
            except _UNUSABLE:
                pass
        ys = [self._shapes.get(operand) for operand in record["outputs"]]
        cause = self._cause(record, mismatch)
        self._causes.update({each: cause for each, y in zip(record["outputs"], ys, strict=True) if not is_whole(y)})
        if kind not in MULTIPLYING and record["type"].startswith(_PYTORCH):
            return Sized(ys, 0, None, mismatch, None)
        if all(map(is_whole, xs)) and not mismatch:
            cause = f"{record['type']} {record['name']} is an operator whose MACs cannot be counted"
            with suppress(Mismatch, *_UNUSABLE):
                return Sized(ys, *_count(record, params, xs, ys), None, None)
        return Sized(ys, None, None, mismatch, cause)

    def _cause(self, record: Record, mismatch: str | None) -> str:
        if record["type"] == "pnnx.Input":
            setting = f'input_shapes = {{ "{record["name"]}" = [n, c, h, w] }}'
            return f"the file does not state the whole shape of the input {record['name']}: set `{setting}`"
        inherited = next((self._causes[each] for each in record["inputs"] if each in self._causes), None)
        own = mismatch or "has no stated shape, and none follows: convert the model with pnnx's `inputshape`"
        return inherited or f"{record['type']} {record['name']} {own}"


def _fits(stated: Partial, shape: Dims) -> bool:
    return not stated or (len(stated) == len(shape) and all(a in (None, b) for a, b in zip(stated, shape, strict=True)))


def _apply(record: Record, kind: str, params: shapes.Params, xs: list[Dims]) -> dict[str, Dims]:
    rule = shapes.BY_FAMILY.get(shapes.family(record["type"])) or shapes.BY_KIND[kind]
    found = rule(params, xs, len(record["outputs"]))
    ys = found if isinstance(found, list) else [found] * len(record["outputs"])
    for y in ys:
        if not all(type(size) is int and size < 2**62 for size in y):
            raise ValueError("not a shape")
        if min(y, default=0) < 0:
            raise Mismatch(f"would give a tensor of {show(y)}")
    return dict(zip(record["outputs"], ys, strict=True))


def _count(
    record: Record, params: shapes.Params, xs: Sequence[Partial], ys: Sequence[Partial]
) -> tuple[int, Workload | None]:
    """Count the MACs. This fails if an output shape that it needs is None."""
    tensor = record["weights"].get("weight") or record["shapes"].get(record["inputs"][0], {})
    count = macs.BY_FAMILY[shapes.family(record["type"])]
    found = count(params, cast("list[Dims]", xs), cast("list[Dims]", ys), DTYPES.get(tensor.get("dtype"), "float32"))
    total, workload = (found.macs, found) if isinstance(found, Workload) else (found, None)
    if not isinstance(total, int) or not 0 <= total < 2**63 or (workload and max(workload.padding or [0]) >= 2**62):
        raise OverflowError
    return total, workload
