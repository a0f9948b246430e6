-- title: A benchmark got slower
-- category: regression
-- severity: warning
-- advice: Look at what changed between the last good night and the first bad one; accept if the new level is intended.
-- params: min_change = 0.025, min_creep = 0.06, min_nights = 7, evidence = 10.0
-- reads: benchmark, profile, graph, tuning, catalog
-- baseline: series
-- compares: series
-- grows: quietly
WITH judged AS (
    SELECT *,
           CASE WHEN unit_jump_at IS NOT NULL THEN 'its unit has probably changed'
                WHEN NOT compared THEN 'too little history'
                -- A verdict that is new is given even on old points.
                WHEN regressed <> (series_id IN (SELECT series_id FROM store.findings
                                                 WHERE check_name = 'series_slower' AND closed_run IS NULL)) THEN NULL
                WHEN failed_at IS NOT NULL THEN 'its newest run failed'
                WHEN is_behind OR (is_overdue AND run_id <> $run_id) THEN 'expected, but no new value arrived' END AS reason
    FROM store.arrivals($as_of) WHERE kind = 'benchmark' AND (regressed OR NOT coalesce(is_retired, false))
), slow AS (
    SELECT j.*, c.after, c.pattern, store.platform(j.device, j.runtime) AS platform,
           count(*) OVER night = count(DISTINCT j.model) OVER night AS one_per_model
    FROM judged j
    JOIN (SELECT series_id, arg_max(after, detected_at) AS after, arg_max(pattern, detected_at) AS pattern
          FROM store.shifts GROUP BY ALL) c USING (series_id)
    WHERE regressed AND reason IS NULL
    WINDOW night AS (PARTITION BY j.device, j.runtime, j.first_bad_at::DATE)
)
SELECT series_id, version_id, line, name AS subject, 'level' AS key, true AS failed,
       concat(name, ': ', quantity(baseline, unit), ' -> ', quantity(after, unit),
              format(', {:.2f} times {}', ratio, store.comparative(unit, true)),
              if(pattern = 'creep', ', creeping since about ', ' since '), first_bad_at::DATE,
              format(' (usual noise {:.1f}%)', 100 * noise)) AS message,
       'slower on ' || coalesce(platform, source) AS cause,
       concat('{n} ', if(one_per_model, 'model', 'benchmark'), '{s} ', store.comparative(unit, true), ' on ' || platform) AS title,
       first_bad_at AS since, ratio AS size,
       json_object('before', baseline, 'after', after, 'unit', unit, 'ratio', ratio, 'noise', noise, 'pattern', pattern,
                   'last_good_at', last_good_at, 'first_bad_at', first_bad_at, 'detected_at', detected_at,
                   'notes', list_filter(list_append(notes, 'The time went to ' || sentence || ', by the profile ' || p.path || '.'),
                                        lambda note: note IS NOT NULL),
                   'culprits', coalesce(culprits, [])) AS details
FROM slow
LEFT JOIN store.changed_with((
    SELECT list({series_id: series_id, last_good_at: last_good_at, first_bad_at: first_bad_at}) FROM slow
)) USING (series_id)
LEFT JOIN (SELECT series_id, path, old_id, new_id FROM store.spanning_profiles) p USING (series_id)
LEFT JOIN store.culprits((SELECT list({old_id: old_id, new_id: new_id}) FROM store.spanning_profiles)) USING (old_id, new_id)
UNION ALL BY NAME
SELECT series_id, version_id, name AS subject, 'level' AS key, if(reason IS NULL, false, NULL) AS failed, reason AS message
FROM judged ANTI JOIN slow USING (series_id);
