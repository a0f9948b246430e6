-- title: An edit left tuned convolutions untuned
-- category: model_drift
-- severity: warning
-- advice: Tune the new workloads, which `zooaudit sql untuned_convs` lists, or they compile with fallback schedules.
-- reads: graph, tuning
-- baseline: graph
WITH node_count_changes AS (  -- how many more nodes have each workload than before the edit
    SELECT version_id, workload_id, sum(nodes * side.sign) AS gain
    FROM store.graph_drifts d, (VALUES (-1), (1)) side (sign)
    JOIN store.layers l ON l.content_id = if(side.sign = 1, d.new_id, d.old_id)
    WHERE edits > 0 AND is_conv
    GROUP BY ALL HAVING gain <> 0
), per_hardware AS (
    SELECT version_id, hardware, -sum(gain) FILTER (best_cost_s IS NOT NULL) AS fewer_tuned,
           sum(gain) FILTER (best_cost_s IS NULL AND workload_id IS NOT NULL) AS more_untuned,
           least(coalesce(fewer_tuned, 0), coalesce(more_untuned, 0)) AS untuned,
           list(label ORDER BY label) FILTER (gain > 0 AND best_cost_s IS NULL AND label IS NOT NULL) AS labels
    FROM node_count_changes
    CROSS JOIN store.tuned_hardware
    LEFT JOIN tuned_workloads USING (hardware, workload_id)
    LEFT JOIN store.workload_rows USING (workload_id)
    GROUP BY ALL
), per_model AS (
    SELECT version_id, max(untuned) AS untuned,
           list(format('{} on {}', counted(untuned, 'convolution'), hardware) ORDER BY untuned DESC, hardware) AS losses,
           list(format('No record for {}: {}.', hardware, some_of(labels, 3)) ORDER BY untuned DESC, hardware) AS notes
    FROM per_hardware WHERE untuned > 0 GROUP BY version_id
)
SELECT version_id, 'tuned convolutions' AS subject,
       CASE WHEN untuned > 0 THEN true
            WHEN baseline_id IS NOT NULL
                 AND version_id NOT IN (SELECT version_id FROM node_count_changes WHERE workload_id IS NULL AND gain > 0) THEN false
       END AS failed,
       CASE WHEN untuned > 0 THEN 'tuned before the edit and untuned now: ' || some_of(losses, 3)
            ELSE 'the shapes of some convolutions are no longer known' END AS message,
       baseline_id IS NULL AS is_baseline,
       untuned AS size, 'graph ' || source || '/' || lineage AS cause,
       '{path} was edited, which left ' || counted(untuned, 'convolution') || ' untuned' AS title,
       if(untuned > 0, json_object('notes', notes[:5]), NULL) AS details
FROM store.heads LEFT JOIN store.graph_baselines USING (version_id) LEFT JOIN per_model USING (version_id)
WHERE kind = 'graph';
