-- title: A model was edited
-- category: model_drift
-- severity: warning
-- advice: Accept the edit if it was meant, or restore the earlier file; `zooaudit sql graph_changes` lists all of it.
-- reads: graph
-- baseline: graph
-- compares: graphs
WITH described_changes AS (
    SELECT version_id, edits, list(text ORDER BY number) AS texts,
           list(json_object('change', change, 'field', concat_ws(' ', node, field), 'before', before, 'after', after)
                ORDER BY number) FILTER (number <= 100) AS changes,
           min(effect) AS interface,  -- breaking sorts before compatible
           first(line ORDER BY number) FILTER (line IS NOT NULL) AS line,
           nullif(concat_ws(', ', store.moved('parameters', o.parameters, n.parameters),
                            store.moved('MACs', o.macs, n.macs)), '') AS totals
    FROM store.graph_drifts d
    JOIN store.graph_change_rows USING (old_id, new_id)
    JOIN store.graph_totals o ON o.content_id = d.old_id
    JOIN store.graph_totals n ON n.content_id = d.new_id
    GROUP BY version_id, edits, totals
)
SELECT version_id, 'graph' AS subject, line,
       h.status = 'ok' AND p.version_id IS NULL AS is_baseline,
       h.status = 'ok' AND NOT is_baseline AND b.baseline_id IS NULL AS is_unknown_edit,
       CASE WHEN is_unknown_edit THEN true WHEN b.baseline_id IS NOT NULL THEN texts IS NOT NULL END AS failed,
       CASE WHEN is_unknown_edit THEN 'the file differs from its baseline, which an older zooaudit read in a way that '
                                      || 'cannot be compared; `zooaudit diff` with the earlier file shows the edit'
            WHEN edits = 0 THEN 'the weights changed under the same graph'
            WHEN failed THEN concat_ws('; ', if(len(texts) > 3, 'a ' || interface || ' change of its interface', NULL),
                                       array_to_string(texts[:3], '; '),
                                       if(len(texts) > 3, counted(len(texts) - 3, 'more change'), NULL), totals)
            WHEN h.status <> 'ok' THEN 'the graph could only be read in part' END AS message,
       if(edits = 0, 'note', NULL) AS severity, edits AS size,
       if(is_unknown_edit, [h.sha256], texts) AS faults, 'graph ' || source || '/' || lineage AS cause,
       concat('{path} was edited', ': ' || if(edits = 1, texts[1], counted(edits, 'change')),
              if(edits > 1, ' (' || interface || ' for its callers)', NULL)) AS title,
       if(texts IS NOT NULL, json_object('changes', changes), NULL) AS details
FROM store.heads h
LEFT JOIN (SELECT DISTINCT head_id AS version_id FROM store.pasts WHERE aspect = 'graph' AND status = 'ok') p
    USING (version_id)
LEFT JOIN store.graph_baselines b USING (version_id)
LEFT JOIN described_changes USING (version_id)
WHERE kind = 'graph';
