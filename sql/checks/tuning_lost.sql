-- title: A workload is no longer tuned
-- category: coverage
-- severity: warning
-- advice: Restore its record, or models that use it compile untuned; accept if it was dropped on purpose.
-- reads: tuning, graph
-- baseline: tuning
SELECT version_id, subject, hardware || match_key AS key, cost_s IS NULL AS failed,
       if(failed, format('{} has no successful record any more; it took {}', subject, duration(baseline_s)), NULL)
           AS message,
       'log ' || source || '/' || lineage AS cause, '{n} tuned workload{s} gone from ' || path AS title
FROM tuning_changes
WHERE baseline_s IS NOT NULL;
