-- title: A tuned workload got slower
-- category: regression
-- severity: warning
-- advice: Restore the earlier record or tune again; accept if the new cost is the true one.
-- params: threshold = 0.10
-- reads: tuning, graph
-- baseline: tuning
-- compares: tuning workloads
WITH verdicts AS (
    SELECT *, if(unit_factor IS NULL, ratio > 1 + $threshold, NULL) AS failed, cost_s - baseline_s AS added_s
    FROM tuning_changes WHERE cost_s IS NOT NULL
), with_model_costs AS (
    SELECT j.*,
           array_to_string([duration(u.nodes * added_s) || ' to ' || u.path FOR u IN users[:3]], ', ')
               || store.more_models(models, 3) AS model_costs
    FROM verdicts j LEFT JOIN store.workload_users w ON w.workload_id = if(j.failed, j.workload_id, NULL)
)
SELECT version_id, line, subject, hardware || match_key AS key, failed,
       CASE WHEN failed THEN concat(
                subject || ': ' || from_to(baseline_s, cost_s, 's'), '; adds ' || model_costs)
            WHEN unit_factor IS NOT NULL THEN 'the log probably changed its unit'
            ELSE 'new in this version of the log' END AS message,
       ratio AS size, 'log ' || source || '/' || lineage AS cause,
       if(failed, '{n} tuned workload{s} slower in ' || path, NULL) AS title,
       if(failed, json_object('before', baseline_s, 'after', cost_s, 'unit', 's', 'ratio', ratio,
                              'notes', if(model_costs IS NULL, [], ['Adds ' || model_costs || '.'])), NULL) AS details
FROM with_model_costs
UNION ALL BY NAME
SELECT version_id, if(seq > 1, hardware || match_key, NULL) AS key, true AS is_baseline,  -- a new log is one row
       count(DISTINCT (hardware, match_key)) AS stands_for, counted(stands_for, 'workload') AS subject
FROM store.heads JOIN store.parts USING (content_id) JOIN store.task_rows USING (part_id)
WHERE best_cost_s IS NOT NULL AND version_id NOT IN (SELECT head_id FROM store.pasts WHERE aspect = 'tuning')
GROUP BY version_id, key;
