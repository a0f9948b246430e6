-- Which tuning tasks got a worse best cost, vanished, or mostly fail in the newest log?
-- params: threshold = 0.10
SELECT path, subject, if(cost_s IS NULL, 'vanished', 'slower') AS trouble, baseline_s, cost_s, NULL AS failed_share
FROM tuning_changes WHERE cost_s IS NULL OR ratio > 1 + $threshold
UNION ALL
SELECT path, coalesce(label, task_name) || ' (' || hardware || ')', 'mostly fails', NULL, best_cost_s, failed_trials / trials
FROM tuning_tasks LEFT JOIN workloads USING (workload_id)
WHERE failed_trials > trials / 2 AND version_id IN (
    SELECT arg_max(version_id, seq) FROM history.artifacts WHERE is_current GROUP BY source, lineage)
ORDER BY ALL;
