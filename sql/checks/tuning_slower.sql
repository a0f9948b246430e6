-- title: A tuned workload got slower
-- category: regression
-- severity: warning
-- advice: Restore the earlier record or tune again; accept if the new cost is the true one.
-- params: threshold = 0.10
-- reads: tuning, graph
-- baseline: tuning
-- compares: tuning workloads
SELECT version_id, line, subject, hardware || match_key AS key, ratio > 1 + $threshold AS failed,
       CASE WHEN failed
                THEN format('{}: {} -> {}, {:.2f} times', subject, duration(baseline_s), duration(cost_s), ratio)
            WHEN has_baseline THEN 'new in this version of the log'
            ELSE 'no earlier version of the log' END AS message,
       ratio AS size, 'log ' || source || '/' || lineage AS cause,
       if(failed, '{n} tuned workload{s} slower in ' || path, NULL) AS title,
       if(failed, json_object('before', baseline_s, 'after', cost_s, 'unit', 's', 'ratio', ratio), NULL) AS details
FROM tuning_changes
WHERE cost_s IS NOT NULL;
