"""Compares zooaudit's `loads` with an installed ONNX Runtime, on generated models or on your own.

    uv venv /tmp/ort && uv pip install --python /tmp/ort "onnxruntime==1.32.*"    # up to 1.18, also "numpy<2"
    .venv/bin/python benchmarks/onnx_runtime/agreement.py /tmp/ort/bin/python

"Cannot tell" counts as a disagreement. It exits 1 if agreement is under 99%, or if a model that loads was refused.
"""

import argparse
import io
import random
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from one_node import Schema, one_node
from onnx import ModelProto
from wheel import CRASHED, Wheel

from zooaudit.core.limits import Limits
from zooaudit.graphs import onnxruntime
from zooaudit.graphs.needs import Need
from zooaudit.graphs.readers.onnx import READER
from zooaudit.graphs.rows import Fault
from zooaudit.operators.onnxruntime import releases
from zooaudit.reading.batches import open_input
from zooaudit.reading.contract import Rejected

Models = Iterator[tuple[str, ModelProto]]
SHAPES = ([[2, 3]], [[2, 3], [4, 5]], [[1, 2, 4, 4]], [[2, 3, 4], [3]], [[]])


def generated(wheel: Wheel) -> Models:
    """Every version of every operator: with each type of each variable, at later opsets, with shapes, and spoiled."""
    highest = releases()[wheel.release]["opsets"]
    versions = defaultdict(list)
    for schema in sorted(wheel.contents["schemas"], key=lambda each: (each["domain"], each["name"], each["since"])):
        if schema["domain"] in ("", "ai.onnx.ml", "com.microsoft"):
            versions[schema["domain"], schema["name"]].append(schema)
    for (domain, _), schemas in versions.items():
        ends = [each["since"] for each in schemas[1:]] + [highest[domain] + 2]
        for schema, end in zip(schemas, ends, strict=True):
            if not any(kind == "GRAPH" and required for kind, required, _ in schema["attributes"].values()):
                yield from _variations(schema, range(schema["since"], end))


def _variations(schema: Schema, opsets: range) -> Models:
    name = f"{schema['domain']} {schema['name']}".strip()
    for opset in opsets:
        yield f"{name}: opset {opset}", one_node(schema, opset)
    given = {written for _, written, _, _ in schema["inputs"][: schema["counts"][0]]}
    for opset in sorted({*opsets[:1], *opsets[-2:-1]}):
        for variable in sorted(given & schema["types"].keys()):
            for written in sorted({*schema["types"][variable], "tensor(string)"}):
                yield f"{name}: opset {opset}, {variable} = {written}", one_node(schema, opset, {variable: written})
    at = f"{name}: opset {schema['since']}"
    yield f"{at}, an unknown attribute", one_node(schema, attributes={"nonsense": 1})
    for shapes in SHAPES if not schema["domain"].startswith("com.") else ():
        yield f"{at}, shapes {shapes}", one_node(schema, shapes=shapes)


def backend_tests() -> Models:
    """The test cases that come with the `onnx` package."""
    from onnx.backend.test.case import node

    with warnings.catch_warnings(action="ignore"):
        yield from ((case.name, case.model) for case in node.collect_testcases(None))


def our_verdict(model: bytes, release: str) -> tuple[bool | None, str]:
    try:
        with open_input(partial(io.BytesIO, model), len(model), Limits(), binary=True) as source:
            rows = list(READER.read(source))
    except Rejected as error:
        return False, error.problem.message
    faults = [row for row in rows if isinstance(row, Fault)]
    faults += onnxruntime.faults((row for row in rows if isinstance(row, Need)), [release])
    faults = [fault for fault in faults if fault.runtime in (None, f"onnxruntime {release}")]
    if refusals := [fault.message for fault in faults if fault.refused]:
        return False, refusals[0]
    doubts = [fault.message for fault in faults if fault.code == "unjudged_op"]
    return (None, doubts[0]) if doubts else (True, "")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", nargs="?", default=sys.executable, help="a Python that has onnxruntime")
    parser.add_argument("--backend", action="store_true", help="use ONNX's backend test models")
    parser.add_argument("--folder", type=Path, help="use the .onnx files in it; their weights must be inside them")
    parser.add_argument("--share", type=float, default=1, help="try only this share of the models")
    parser.add_argument("--list", action="store_true", help="print every disagreement, not only false refusals")
    arguments = parser.parse_args()
    wheel, chance = Wheel(arguments.python), random.Random(0)
    if wheel.release not in releases():
        raise SystemExit(f"There is no table for {wheel.release}; write_table.py adds one.")
    if arguments.folder:
        models = ((str(path), path.read_bytes()) for path in sorted(arguments.folder.rglob("*.onnx")))
    else:
        made = backend_tests() if arguments.backend else generated(wheel)
        models = ((name, model.SerializeToString()) for name, model in made)
    counts: Counter[str] = Counter()
    for name, model in models:
        if chance.random() >= arguments.share:
            continue
        theirs = wheel.refusal(model)
        ours, cause = our_verdict(model, wheel.release)
        outcomes = {None: "cannot tell", True: "missed refusal", False: "false refusal"}
        outcome = "agree" if ours == (theirs is None) else outcomes[ours]
        counts[outcome] += 1
        counts["refused by the runtime"] += theirs is not None
        counts["crashed it"] += theirs == CRASHED
        if outcome == "false refusal" or (arguments.list and outcome != "agree"):
            print(f"{outcome} | {name} | {cause} | {' '.join((theirs or 'loads').split())[-300:]}")
    wheel.close()
    total = sum(counts[each] for each in ("agree", "cannot tell", "missed refusal", "false refusal"))
    if not total:
        raise SystemExit("There are no models to compare.")
    print(f"ONNX Runtime {wheel.contents['version']}: {counts['agree'] / total:.2%} of {total:,} models agree")
    for outcome in ("false refusal", "missed refusal", "cannot tell", "refused by the runtime", "crashed it"):
        print(f"  {outcome}: {counts[outcome]:,}")
    return int(counts["false refusal"] > 0 or counts["agree"] < 0.99 * total)


if __name__ == "__main__":
    sys.exit(main())
