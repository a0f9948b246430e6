"""Two graphs: node by node within a framework, and by their neutral workloads across frameworks."""

import json
from collections import Counter
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

from zooaudit.audit.scratch import Scratch, Side
from zooaudit.core.wording import counted
from zooaudit.graphs.drift import structures
from zooaudit.graphs.edits import changes

Row = dict[str, Any]

MODEL = """
SELECT content_id, framework, ops, parameters, macs, unknown_reason, inputs
FROM store.model_rows JOIN store.version_parts USING (part_id) WHERE version_id = ?
"""
LAYERS = """
SELECT is_conv, nodes, w.* FROM store.layers LEFT JOIN store.workload_rows w USING (workload_id)
WHERE content_id = ? ORDER BY macs DESC, label
"""
TOTALS = {"ops": "Operators", "parameters": "Parameters", "macs": "MACs"}
NOT_COMPARED = "Not compared across frameworks: wiring, activations, other operators, and the values of weights."


def compare(scratch: Scratch, old: Side, new: Side) -> Row:
    before, after = _model(scratch, old), _model(scratch, new)
    ids = [before["content_id"], after["content_id"]]
    before, after = _sized(scratch, old, before, after), _sized(scratch, new, after, before)
    if before["framework"] == after["framework"]:
        graphs = structures(scratch.con, ids, ids)
        found = _edited([each._asdict() for each in changes(graphs[ids[0]], graphs[ids[1]])])
    else:
        found = _converted(before, after)
    found["lines"][:0] = [_moved(name, before[key], after[key]) for key, name in TOTALS.items()] + [
        f"In the {side} graph, {reason}"
        for side, model in (("old", before), ("new", after))
        if (reason := model["unknown_reason"])
    ]
    return found | {key: {"old": before[key], "new": after[key]} for key in ("framework", *TOTALS)}


def _model(scratch: Scratch, side: Side) -> Row:
    (model,) = scratch.rows(MODEL, [side.version_id])
    return model | {"inputs": json.loads(model["inputs"]), "layers": scratch.rows(LAYERS, [model["content_id"]])}


def _sized(scratch: Scratch, side: Side, model: Row, other: Row) -> Row:
    """Reads a graph again with the other's input shape, since converters rename inputs and drop their shapes.

    This applies only if both have one input. A shape that the user gave comes before one that a file states.
    """
    given = scratch.input_shapes
    if len(model["inputs"]) != 1 or len(other["inputs"]) != 1:
        return model
    (own,), (theirs,) = model["inputs"], other["inputs"]
    shape = given.get(own["name"]) or given.get(theirs["name"])
    if shape is None and len(given) == 1:
        (shape,) = given.values()
    lacks_batch = other["framework"] == "ncnn" != model["framework"]
    if shape is None and model["macs"] is None and theirs["shape"] and all(isinstance(n, int) for n in theirs["shape"]):
        shape = [1] * lacks_batch + theirs["shape"]
    elif shape and lacks_batch and len(shape) == 3 and shape[0] != 1:
        shape = [1, *shape]
    if shape is None or shape == given.get(own["name"]):
        return model
    again = Scratch(scratch.config, {own["name"]: shape})
    with again.con:
        side = again.add(Path(side.path))
        again.settle()
        return _model(again, side)


def _how_many(kind: str, count: int) -> str:
    is_about_nodes = kind in ("added", "removed", "replaced", "rewired")
    return f"{counted(count, 'node')} {kind}" if is_about_nodes else f"{counted(count, kind)} changed"


def _edited(rows: list[Row]) -> Row:
    counts = Counter(row["change"] for row in rows)
    if edits := len(rows) - counts["weights"]:
        kinds = ", ".join(_how_many(kind, count) for kind, count in counts.items() if kind != "weights")
        summary = f"The graphs differ: {kinds}."
    else:
        summary = "The same graph, with other weights." if rows else "The same graph."
    interface = min((row["effect"] for row in rows if row["effect"]), default=None)  # breaking sorts first
    summary += f" The change of interface is {interface}." if interface else ""
    lines = [row["text"] + (f", line {row['line']}" if row["line"] else "") for row in rows]
    return {
        "same": not edits,
        "summary": summary,
        "interface": interface,
        "counts": dict(counts),
        "lines": lines,
        "changes": rows,
    }


def _converted(before: Row, after: Row) -> Row:
    sides = {"old": before, "new": after}
    left = {side: [dict(row) for row in model["layers"] if row["op"]] for side, model in sides.items()}
    unknown = sum(row["nodes"] for model in sides.values() for row in model["layers"] if not row["op"])
    common: Counter[bool] = Counter()
    for key, may_pair in ((_geometry, lambda *_: True), (_as_converted, _differ_by_fusion)):
        common += _pair_off(left["old"], left["new"], key, may_pair)
    alone = [(side, row) for side, rows in left.items() for row in rows if row["nodes"]]
    counts = {
        name: {"common": common[is_conv]}
        | {f"only_{side}": sum(row["nodes"] for row in left[side] if row["is_conv"] == is_conv) for side in sides}
        for name, is_conv in (("convolutions", True), ("dense", False))
    }
    tally = f"{counted(common[True], 'convolution')} and {counted(common[False], 'dense layer')} in common"
    macs = before["macs"], after["macs"]
    same: bool | None = None
    if unknown or None in macs:
        summary = "Cannot tell whether the layers match, as shapes are unknown; give --input-shape"
    elif alone:
        olds, news = (sum(each[f"only_{side}"] for each in counts.values()) for side in sides)
        same, summary = False, f"The networks differ: {tally}, {olds:,} only in the old and {news:,} only in the new"
    elif not common:
        summary = "Cannot tell whether the layers match, as neither has a convolution or a dense layer"
    else:
        same, summary = True, f"The convolutions and dense layers match: {tally}"
        summary += f", {macs[0]:,} MACs" if macs[0] == macs[1] else ", though the MACs differ"
    return {
        "same": same,
        "summary": f"{summary}.",
        **counts,
        "lines": [*(f"only in the {side}: {row['nodes']} x {row['label']}" for side, row in alone), NOT_COMPARED],
        "compared": "the shapes of convolutions and dense layers",
        "changes": [
            {"change": f"only_{side}", **{key: row[key] for key in ("label", "nodes", "macs", "workload_id")}}
            for side, row in alone
        ],
    }


def _pair_off(
    old: list[Row], new: list[Row], key: Callable[[Row], Hashable], may_pair: Callable[[Row, Row], bool]
) -> Counter[bool]:
    """Subtracts the layers that both sides have from their rows. Counts convolutions as True, dense layers as False."""
    waiting: dict[Hashable, list[Row]] = {}
    for row in new:
        waiting.setdefault(key(row), []).append(row)
    common: Counter[bool] = Counter()
    for ours in old:
        for theirs in waiting.get(key(ours), ()):
            if may_pair(ours, theirs) and (nodes := min(ours["nodes"], theirs["nodes"])):
                ours["nodes"] -= nodes
                theirs["nodes"] -= nodes
                common[ours["is_conv"]] += nodes
    return common


def _geometry(layer: Row) -> Hashable:
    """Without element types, layout and batch size, which a conversion may change."""
    window = (layer[name] for name in ("kernel", "strides", "padding", "dilation", "output_padding", "groups"))
    return repr([layer["input"][1:], *window])


def _as_converted(layer: Row) -> Hashable:
    """Converters fold a padding node into its convolution, and turn a convolution over one pixel into a dense layer."""
    data, kernel, padding = layer["input"], layer["kernel"], layer["padding"]
    if layer["output_padding"] is not None:
        return _geometry(layer)
    sizes = [size + sum(padding[axis :: len(data) - 2]) for axis, size in enumerate(data[2:])]
    if {*sizes, *kernel[2:], layer["groups"] or 1} == {1}:
        return repr(kernel[:2])
    return repr([data[1], sizes, kernel, layer["strides"], layer["dilation"]])


def _differ_by_fusion(ours: Row, theirs: Row) -> bool:
    return not (any(ours["padding"] or ()) and any(theirs["padding"] or ()))


def _moved(name: str, before: int | None, after: int | None) -> str:
    old, new = ("unknown" if count is None else f"{count:,}" for count in (before, after))
    if old == new:
        return f"{name}: {old} in both"
    return f"{name}: {old} -> {new}" + (f" ({after / before - 1:+.1%})" if before and after is not None else "")
