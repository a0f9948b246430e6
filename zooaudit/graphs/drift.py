"""Keeps `store.graph_diffs`: compares each pair of contents that the views of model drift ask for, once."""

import json
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from zooaudit.graphs.edits import Operator, Structure, changes
from zooaudit.operators.runtimes import mxnet_names
from zooaudit.store.database import insert

PAIRS_AT_ONCE = 200
WANTED = """
SELECT DISTINCT p.old_id, p.new_id, o.sha256 = n.sha256
FROM (FROM store.graph_steps UNION ALL BY NAME FROM store.graph_baselines) p
JOIN store.timeline o ON o.version_id = p.baseline_id
JOIN store.timeline n ON n.version_id = p.version_id
ANTI JOIN store.graph_diffs d ON d.old_id = p.old_id AND d.new_id = p.new_id
ORDER BY ALL
"""
UNEDITED = """
INSERT INTO store.unedited_graphs
SELECT version_id FROM store.graph_baselines JOIN store.graph_diffs USING (old_id, new_id) WHERE edits = 0
EXCEPT FROM store.unedited_graphs
"""
_OF_CONTENTS = "JOIN store.parts USING (part_id) WHERE content_id IN (SELECT unnest(?::BIGINT[]))"


class Diff(NamedTuple):
    old_id: int
    new_id: int
    edits: int


class ChangeRow(NamedTuple):
    old_id: int
    new_id: int
    number: int
    change: str
    text: str
    node: str | None
    op_type: str | None
    field: str | None
    before: str | None
    after: str | None
    line: int | None
    effect: str | None


def update_graph_diffs(con: DuckDBPyConnection, *, anew: bool) -> None:
    if anew:
        con.execute("DELETE FROM store.graph_diffs; DELETE FROM store.graph_change_rows")
    wanted = con.execute(WANTED).fetchall()
    for start in range(0, len(wanted), PAIRS_AT_ONCE):
        pairs = wanted[start : start + PAIRS_AT_ONCE]
        edited = {content_id for *ids, same_text in pairs if not same_text for content_id in ids}
        graphs = structures(con, {content_id for pair in pairs for content_id in pair[:2]}, edited)
        diffs, rows = [], []
        for old_id, new_id, same_text in pairs:
            old, new = graphs[old_id], graphs[new_id]
            # The same bytes are the same graph, whatever two readers or two settings made of them.
            found = changes(old, old._replace(weights_sha256=new.weights_sha256) if same_text else new)
            diffs.append(Diff(old_id, new_id, sum(each.change != "weights" for each in found)))
            rows += [ChangeRow(old_id, new_id, number, *each) for number, each in enumerate(found, 1)]
        insert(con, "store.graph_diffs", diffs)
        insert(con, "store.graph_change_rows", rows)
    con.execute(UNEDITED)


def structures(con: DuckDBPyConnection, ids: Iterable[int], with_operators: Iterable[int]) -> dict[int, Structure]:
    models = con.execute(
        f"SELECT content_id, framework, inputs, outputs, weights_sha256, opset FROM store.model_rows {_OF_CONTENTS}",
        [list(ids)],
    )
    found = {
        content_id: Structure(framework, json.loads(inputs), json.loads(outputs), weights, [], opset=opset)
        for content_id, framework, inputs, outputs, weights, opset in models.fetchall()
    }
    edited = [list(with_operators)]
    operators = con.execute(
        f"SELECT content_id, {', '.join(Operator._fields)} FROM store.op_rows {_OF_CONTENTS} ORDER BY 1, 2",
        edited,
    )
    for content_id, rows in groupby(operators.fetchall(), key=lambda row: row[0]):
        found[content_id].operators.extend(Operator(*row[1:]) for row in rows)
    keys: dict[int, dict[int, str]] = defaultdict(dict)
    query = f"SELECT content_id, position, weights_key FROM store.op_weight_rows {_OF_CONTENTS}"
    for content_id, position, key in con.execute(query, edited).fetchall():
        keys[content_id][position] = key
    outputs: dict[int, dict[str, tuple[int, int]]] = defaultdict(dict)
    query = f"SELECT content_id, name, position, port FROM store.output_rows {_OF_CONTENTS} ORDER BY ALL"
    for content_id, name, position, port in con.execute(query, edited).fetchall():
        outputs[content_id][name] = position, port
    return {
        content_id: each._replace(
            weights_keys=keys[content_id],
            output_sources=outputs[content_id],
            main_names=mxnet_names() if each.framework == "mxnet" else {},
        )
        for content_id, each in found.items()
    }
