-- title: A model was edited
-- category: model_drift
-- severity: warning
-- advice: Accept the edit if it was meant, or restore the earlier file; `zooaudit sql graph_changes` lists all of it.
-- reads: graph, benchmark
-- baseline: graph
-- compares: graphs
WITH drifts AS MATERIALIZED (
    FROM store.graph_drifts
), described_changes AS (
    SELECT version_id, edits, list(text ORDER BY number) AS texts,
           list(json_object('change', change, 'field', concat_ws(' ', node, field), 'before', before, 'after', after)
                ORDER BY number) FILTER (number <= 100) AS changes,
           first(line ORDER BY number) FILTER (line IS NOT NULL) AS line
    FROM drifts JOIN store.graph_change_rows USING (old_id, new_id)
    GROUP BY version_id, edits
), sentences AS (
    SELECT version_id, g.interface, e.conversion, e.effects,
           store.edit_sentence(e, g, nullif(concat_ws(', ', store.moved('parameters', o.parameters, n.parameters),
                                                      store.moved('MACs', o.macs, n.macs)), '')) AS sentence
    FROM drifts d
    JOIN store.graph_edit_words g USING (old_id, new_id)
    JOIN store.edit_words((SELECT list({old_id: baseline_id, new_id: version_id}) FROM drifts)) e
        ON e.old_id = d.baseline_id AND e.new_id = d.version_id
    JOIN store.graph_totals o ON o.content_id = d.old_id
    JOIN store.graph_totals n ON n.content_id = d.new_id
)
SELECT version_id, 'graph' AS subject, line,
       h.status = 'ok' AND p.version_id IS NULL AS is_baseline,
       h.status = 'ok' AND NOT is_baseline AND b.baseline_id IS NULL AS is_unknown_edit,
       CASE WHEN is_unknown_edit THEN true WHEN b.baseline_id IS NOT NULL THEN texts IS NOT NULL END AS failed,
       CASE WHEN is_unknown_edit THEN 'the file differs from its baseline, which an older zooaudit read in a way that '
                                      || 'cannot be compared; `zooaudit diff` with the earlier file shows the edit'
            WHEN edits = 0 AND conversion IS NULL THEN concat_ws('; ', 'the weights changed under the same graph', effects)
            WHEN failed THEN coalesce(sentence, texts[1])
            WHEN h.status <> 'ok' THEN 'the graph could only be read in part' END AS message,
       if(edits = 0 AND conversion IS NULL, 'note', NULL) AS severity, edits AS size,
       if(is_unknown_edit, [h.sha256], texts) AS faults, 'graph ' || source || '/' || lineage AS cause,
       concat('{path} was ', coalesce(conversion, 'edited' || coalesce(': ' || if(edits = 1, texts[1], counted(edits, 'change')), '')),
              if(edits > 1 OR conversion IS NOT NULL, ' (' || interface || ' for its callers)', NULL)) AS title,
       if(texts IS NOT NULL, json_object('changes', changes, 'summarized', true), NULL) AS details
FROM store.heads h
LEFT JOIN (SELECT DISTINCT head_id AS version_id FROM store.pasts WHERE aspect = 'graph' AND status = 'ok') p
    USING (version_id)
LEFT JOIN store.graph_baselines b USING (version_id)
LEFT JOIN described_changes USING (version_id)
LEFT JOIN sentences USING (version_id)
WHERE kind = 'graph';
