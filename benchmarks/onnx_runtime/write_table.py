"""Adds releases of ONNX Runtime to `zooaudit/operators/tables/runtimes/onnxruntime.json`, or writes them again.

    uv venv /tmp/ort && uv pip install --python /tmp/ort "onnxruntime==1.32.*"    # up to 1.18, also "numpy<2"
    .venv/bin/python benchmarks/onnx_runtime/write_table.py /tmp/ort/bin/python

A wheel lists its schemas and kernels. Its limits, the attribute values that it takes and the errors of inference that
it refuses are found by loading models. Use the wheels for Linux on x86-64.
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from one_node import Schema, one_node
from onnx import AttributeProto, ModelProto, TensorProto, defs, helper
from wheel import CRASHED, Wheel

from zooaudit.graphs.readers.onnx.graph import Graph
from zooaudit.graphs.readers.onnx.shapes import check
from zooaudit.operators.onnxruntime import error_kind, operator_key, short_type

TABLE = Path(__file__).parents[2] / "zooaudit/operators/tables/runtimes/onnxruntime.json"
DOMAINS = ("", "ai.onnx", "ai.onnx.ml", "ai.onnx.training", "ai.onnx.preview.training", "com.microsoft")
HIGHEST = 64
NONSENSE = "nonsense"
WORDS = {
    "auto_pad": "NOTSET VALID SAME_UPPER SAME_LOWER",
    "mode": "nearest linear cubic bilinear bicubic constant reflect edge wrap circular DCR CRD avg max TF IDF TFIDF",
    "coordinate_transformation_mode": "half_pixel half_pixel_symmetric pytorch_half_pixel align_corners asymmetric "
    "tf_half_pixel_for_nn tf_crop_and_resize output_half_pixel",
    "nearest_mode": "round_prefer_floor round_prefer_ceil floor ceil",
    "keep_aspect_ratio_policy": "stretch not_larger not_smaller",
    "padding_mode": "zeros border reflection",
    "direction": "forward reverse bidirectional LEFT RIGHT",
    "reduction": "none add mul max min mean sum",
    "approximate": "none tanh",
    "norm": "MAX L1 L2",
}
"""The values to try. Schemas give them only in prose."""
NUMBERS = {"layout": range(2), "p": range(1, 5), "bits": range(1, 9), "size": range(1, 9), "fmod": range(3)}
ODD_SHAPES = (
    *([[]], [[3]], [[2, 3]], [[2, 3, 4]], [[1, 2, 4, 4]], [[1, 2, 3, 4, 5]]),
    *([[2, 3], []], [[2, 3], [5]], [[2, 3], [4, 5]], [[2, 3, 4], [5]], [[2, 3, 4], [5, 4, 6]], [[1, 2, 4, 4], [5]]),
    *([[1, 2, 4, 4], [3, 5]], [[1, 2, 4, 4], [3, 5, 3]], [[1, 2, 4, 4], [3, 5, 3, 3]], [[], [], [3]]),
)
ODD_VALUES = {
    "INT": (9, -9, 0),
    "INTS": ([9], [0, 0], [1, 1, 1], [-9, -9], [-1, -1], [1], [5, 5, 5, 5], [9, 0, 1, 2], [0, 0, 1, 2]),
}

Entry = tuple[str, str, str]
"""An operator, `schemas`, `kernels` or `errors`, and one of those as JSON."""


def limits(wheel: Wheel) -> dict[str, Any]:
    relu = next(each for each in wheel.contents["schemas"] if each["name"] == "Relu" and each["since"] == 14)

    def loads(ir: int = 8, domain: str = "", opset: int = 14) -> bool:
        model = one_node(relu)
        model.ir_version = ir
        if domain in ("", "ai.onnx"):
            del model.opset_import[:]
        model.opset_import.add(domain=domain, version=opset)
        return wheel.refusal(model.SerializeToString()) is None

    def highest(works: Callable[[int], bool]) -> int:
        return next(version for version in range(HIGHEST, 0, -1) if works(version))

    opsets = {domain: highest(lambda opset, domain=domain: loads(8, domain, opset)) for domain in DOMAINS}
    # PRelu has no kernel for int32, and its function is written for opset 16.
    prelu = next(each for each in wheel.contents["schemas"] if each["name"] == "PRelu" and each["since"] == 16)
    old_function = one_node(prelu, 19, {"T": "tensor(int32)"})
    return {
        "takes_old_functions": wheel.refusal(old_function.SerializeToString()) is None,
        "wheel": wheel.contents["version"],
        "ir_version": highest(loads),
        "opsets": {domain: opset for domain, opset in opsets.items() if opset < HIGHEST},
    }


def probed(wheel: Wheel, schema: Schema) -> dict[str, Any]:
    """What its schema does not show: whether it takes unknown attributes, and what its kernels demand of the others."""

    def refusal(**attributes: Any) -> str | None:
        return wheel.refusal(one_node(schema, attributes=attributes).SerializeToString())

    found: dict[str, Any] = defaultdict(dict)
    if "Unrecognized attribute" not in (refusal(**{NONSENSE: 1}) or ""):
        found["any_attribute"] = True
    if "hidden_size" in schema["attributes"] and "hidden_size" in (refusal(hidden_size=None) or ""):
        found["attributes"] = _described(schema)["attributes"] | {"hidden_size": ["INT", True, None]}
    keys = sorted(schema["attributes"].keys() & {*WORDS, *NUMBERS})
    for key in keys if keys and not refusal() else ():
        kind = schema["attributes"][key][0]
        if kind == "STRING" and key in WORDS and not schema["domain"].startswith("com.") and refusal(**{key: NONSENSE}):
            found["only"][key] = [word for word in _words(schema["name"], key) if not refusal(**{key: word})]
        elif kind == "INT" and (refused := [number for number in NUMBERS.get(key, ()) if refusal(**{key: number})]):
            found["never"][key] = refused
    return found


@cache
def _words(op_type: str, key: str) -> list[str]:
    """With those that the standard's prose quotes, so that a new one is not missed."""
    versions = [each for each in defs.get_all_schemas_with_history() if each.name == op_type and key in each.attributes]
    prose = " ".join(each.attributes[key].description for each in versions)
    return sorted({"", *WORDS[key].split(), *re.findall(r"""['"`](\w+)['"`]""", prose)})


def entries(wheel: Wheel, highest_opsets: dict[str, int]) -> Iterator[Entry]:
    for schema in wheel.contents["schemas"]:
        if schema["domain"] == "com.ms.internal.nhwc":  # only other providers have kernels for it
            continue
        entry = {"since": schema["since"], "deprecated": True}
        if not schema["deprecated"]:
            is_released = schema["since"] <= highest_opsets.get(schema["domain"], HIGHEST)
            entry = _described(schema) | (probed(wheel, schema) if is_released else {})
        yield operator_key(schema["domain"], schema["name"]), "schemas", json.dumps(entry)
    merged = defaultdict(set)
    for domain, name, first, last, constraints in wheel.contents["kernels"]:
        # Kernels that differ only in the types of their first variable are one row.
        (variable, types), *others = sorted(constraints.items()) or [(None, [])]
        rest = tuple((other, _types(allowed)) for other, allowed in others)
        merged[operator_key(domain, name), first, first if last == 2**31 - 1 else last, variable, rest].update(types)
    for (key, first, last, variable, rest), types in merged.items():
        constraints = ({variable: _types(types)} if variable else {}) | dict(rest)
        yield key, "kernels", json.dumps({"since": first, "until": last, "types": constraints})


def errors(wheel: Wheel) -> Iterator[Entry]:
    """The `onnx` package keeps adding checks to its inference. This finds which of them the release has."""
    verdicts = defaultdict(set)
    for schema in wheel.contents["schemas"]:
        if schema["domain"] not in ("", "ai.onnx.ml") or schema["deprecated"]:
            continue
        for kind, model in _failures(json.dumps(schema, default=bytes.hex, sort_keys=True)):
            seen = verdicts[operator_key(schema["domain"], schema["name"]), kind]
            refusal = wheel.refusal(model) if len(seen) < 2 else ""
            if refusal == CRASHED:  # what such a release does with the next model is chance
                seen |= {True, False}
            elif refusal is None or "InferenceError" in refusal:
                seen.add(bool(refusal))
    for (key, kind), refused in verdicts.items():
        if len(refused) == 1:
            yield key, "errors", json.dumps({"error": kind, "refused": refused.pop()})


def _spoiled(schema: Schema) -> list[ModelProto]:
    models = [one_node(schema, attributes={key: None}) for key in schema["attributes"]]
    models += [one_node(schema, types={variable: allowed[-1]}) for variable, allowed in schema["types"].items()]
    for key, (kind, _, _) in schema["attributes"].items():
        models += [one_node(schema, None, None, {key: value}, [[2, 2, 4, 4]]) for value in ODD_VALUES.get(kind, ())]
    fewest, most = schema["counts"][:2]
    for count in range(max(fewest, 1), min(fewest + 3 * (most < 9) + 1, most) + 1):
        models += [one_node(schema, shapes=shapes, count=count) for shapes in ODD_SHAPES]
        for values in ODD_VALUES["INTS"]:
            model = one_node(schema, shapes=[[2, 2, 4, 4]], count=count)
            for info in [each for each in model.graph.input if each.type.tensor_type.elem_type == TensorProto.INT64]:
                model.graph.initializer.append(helper.make_tensor(info.name, TensorProto.INT64, [len(values)], values))
                model.graph.input.remove(info)
            models += [model] if model.graph.initializer else []
    return models


@cache
def _failures(written: str) -> list[tuple[str, bytes]]:
    """For a schema as JSON, some models that fail with each kind of error."""
    found = defaultdict(list)
    for model in _spoiled(json.loads(written)):
        saved, graph = model.SerializeToString(), Graph(model)
        check(graph)
        if error := graph.nodes[0].error:
            found[error_kind(error)].append(saved)
    return [(kind, model) for kind, models in found.items() for model in models[:: len(models) // 6 + 1]]


def _described(schema: Schema) -> dict[str, Any]:
    def formal(name: str, written: str, option: str, is_homogeneous: bool) -> str:
        mark = {"Single": "1", "Optional": "?", "Variadic": "*" if is_homogeneous else "mixed"}[option]
        return f"{name} {short_type(written)} {mark}"

    def attribute(kind: str, required: bool, default: bytes) -> list[Any]:
        proto = AttributeProto.FromString(default)
        value = helper.get_attribute_value(proto) if proto.type and kind != "TENSOR" else None
        return [kind, required, json.loads(json.dumps(value, default=bytes.decode))]

    return {
        "since": schema["since"],
        "inputs": [formal(*each) for each in schema["inputs"]],
        "outputs": [formal(*each) for each in schema["outputs"]],
        "counts": schema["counts"],
        "attributes": {key: attribute(*rule) for key, rule in sorted(schema["attributes"].items())},
        "types": {variable: _types(allowed) for variable, allowed in sorted(schema["types"].items())},
    }


def _types(written: Any) -> str:
    return " ".join(sorted({short_type(each) for each in written}))


def load() -> tuple[dict[str, Any], dict[str, set[Entry]]]:
    table = json.loads(TABLE.read_text())
    names, found = list(table["releases"]), defaultdict(set)
    for key, operator in table["operators"].items():
        for part, listed in operator.items():
            for first, last, entry in listed:
                if "types" in entry:
                    entry["types"] = {variable: table["type_sets"][at] for variable, at in entry["types"].items()}
                for release in names[names.index(first) : names.index(last) + 1]:
                    found[release].add((key, part, json.dumps(entry)))
    return table["releases"], found


def save(releases: dict[str, Any], found: dict[str, set[Entry]]) -> None:
    """Each entry is one line, with the first and last release that have it. Types are numbers in `type_sets`."""
    names = sorted(releases, key=lambda release: [int(number) for number in release.split(".")])
    type_sets: dict[str, int] = {}
    operators: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for key, part, written in sorted(set().union(*found.values())):
        entry = json.loads(written)
        for variable, types in entry.get("types", {}).items():
            entry["types"][variable] = type_sets.setdefault(types, len(type_sets))
        for has, run in groupby(names, lambda release, wanted=(key, part, written): wanted in found[release]):
            if has and (run := list(run)):
                operators[key][part].append(json.dumps([run[0], run[-1], entry], separators=(",", ":")))
    lines = ",\n".join
    listed = (
        f'"{key}": {{' + ", ".join(f'"{part}": [\n{lines(rows)}]' for part, rows in parts.items()) + "}"
        for key, parts in operators.items()
    )
    limit_lines = lines(f'"{name}": {json.dumps(releases[name])}' for name in names)
    TABLE.write_text(
        f'{{"framework": "onnx",\n"releases": {{\n{limit_lines}}},\n'
        f'"type_sets": [\n{lines(map(json.dumps, type_sets))}],\n"operators": {{\n{lines(listed)}}}}}\n'
    )


def main(pythons: list[str]) -> None:
    releases, found = load() if TABLE.exists() else ({}, {})
    for python in pythons:
        wheel = Wheel(python)
        releases[wheel.release] = limits(wheel)
        found[wheel.release] = set(entries(wheel, releases[wheel.release]["opsets"])) | set(errors(wheel))
        wheel.close()
        print(releases[wheel.release], flush=True)
    save(releases, found)


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
