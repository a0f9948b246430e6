-- What was done from one content of a graph to another. Up to three changes are named, and more are counted by kind.
-- callers: The changes that a caller or a runtime would notice: inputs, outputs, opset and framework.
-- operators: The other changes.
-- interface: breaking or compatible, if an input or output changed.
CREATE VIEW store.graph_edit_words AS
WITH changes AS (
    SELECT *, change IN ('input', 'output', 'opset', 'framework') AS is_outside FROM store.graph_change_rows
), by_type AS (
    SELECT old_id, new_id, change, op_type, count(DISTINCT (node, line)) AS nodes
    FROM changes WHERE NOT is_outside AND change <> 'weights' GROUP BY ALL
), by_kind AS (
    SELECT old_id, new_id, list_position(['added', 'removed', 'replaced', 'attribute', 'rewired'], change) AS place,
           format('{} {} ({})', counted(sum(nodes), 'operator'), if(change = 'attribute', 'with other attributes', change),
                  some_of(list(op_type ORDER BY nodes DESC, op_type), 3)) AS text
    FROM by_type GROUP BY old_id, new_id, change
), counted_changes AS (
    SELECT old_id, new_id, string_agg(text, ', ' ORDER BY place) AS counts FROM by_kind GROUP BY ALL
), named_changes AS (
    SELECT old_id, new_id, min(effect) AS interface,  -- breaking sorts before compatible
           list(text ORDER BY effect, number) FILTER (is_outside) AS outside,
           list(text ORDER BY number) FILTER (NOT is_outside) AS inside
    FROM changes GROUP BY ALL
)
SELECT old_id, new_id, interface,
       array_to_string(outside[:3], '; ') || if(len(outside) > 3, '; ' || counted(len(outside) - 3, 'more change') || ' for callers', '')
           AS callers,
       if(len(inside) <= 3, array_to_string(inside, '; '), counts) AS operators
FROM named_changes LEFT JOIN counted_changes USING (old_id, new_id);

-- An edit in a sentence, from a row of store.edit_words and one of store.graph_edit_words. A conversion explains the
-- operators that came with it.
CREATE MACRO store.edit_sentence(edit, graph, totals) AS
nullif(concat_ws('; ', edit.conversion || coalesce(', ' || edit.sizes, ''), graph.callers,
                 if(edit.conversion IS NULL, nullif(concat_ws('; ', graph.operators, totals, edit.sizes), ''), NULL), edit.effects), '');
