-- title: A workload is no longer tuned
-- category: coverage
-- severity: warning
-- advice: Restore its record, or models that use it compile untuned; accept if it was dropped on purpose.
-- reads: tuning, graph
-- baseline: tuning
-- No log has the cost of an untuned schedule, so the message gives the time that each model took when it was tuned.
SELECT version_id, subject, hardware || match_key AS key, cost_s IS NULL AS failed,
       if(failed, concat(
           format('{} has no successful record any more; it took {}', subject, duration(baseline_s)),
           '; that leaves untuned '
               || array_to_string([duration(u.nodes * baseline_s) || ' of ' || u.path FOR u IN users[:3]], ', ')
               || store.more_models(models, 3)), NULL) AS message,
       'log ' || source || '/' || lineage AS cause,
       if(failed, '{n} tuned workload{s} gone from ' || path, NULL) AS title,
       if(failed, json_object('notes', list_concat(
           [format('{} uses it in {}, which took {} when tuned.', u.path, counted(u.nodes, 'node'),
                   duration(u.nodes * baseline_s)) FOR u IN users],
           if(models > len(users), [format('{:,} models use it in all.', models)], []))), NULL) AS details
FROM tuning_changes c LEFT JOIN store.workload_users w ON w.workload_id = if(c.cost_s IS NULL, c.workload_id, NULL)
WHERE baseline_s IS NOT NULL;
