-- title: A tuned workload got slower
-- category: regression
-- severity: warning
-- advice: Restore the earlier record or tune again; accept if the new cost is the true one.
-- params: threshold = 0.10
-- reads: tuning, graph
-- baseline: tuning
-- compares: tuning workloads
WITH judged AS (
    SELECT *, if(unit_factor IS NULL, ratio > 1 + $threshold, NULL) AS failed, cost_s - baseline_s AS added_s
    FROM tuning_changes WHERE cost_s IS NOT NULL
)
SELECT version_id, line, subject, hardware || match_key AS key, failed,
       CASE WHEN failed THEN concat(
                format('{}: {} -> {}, {:.2f} times', subject, duration(baseline_s), duration(cost_s), ratio),
                '; adds ' || array_to_string([store.milliseconds(u.nodes * added_s) || ' to ' || u.path FOR u IN users[:3]], ', ')
                    || store.more_models(models, 3))
            WHEN unit_factor IS NOT NULL THEN 'the log probably changed its unit'
            WHEN has_baseline THEN 'new in this version of the log'
            ELSE 'no earlier version of the log' END AS message,
       ratio AS size, 'log ' || source || '/' || lineage AS cause,
       if(failed, '{n} tuned workload{s} slower in ' || path, NULL) AS title,
       if(failed, json_object(
           'before', baseline_s, 'after', cost_s, 'unit', 's', 'ratio', ratio,
           'notes', list_concat(
               [format('Adds {} to {}, in {}.', store.milliseconds(u.nodes * added_s), u.path, counted(u.nodes, 'node'))
                FOR u IN users],
               if(models > len(users), [format('{:,} models use it in all.', models)], []))), NULL) AS details
FROM judged j LEFT JOIN store.workload_users w ON w.workload_id = if(j.failed, j.workload_id, NULL);
