-- title: A benchmark got slower
-- category: regression
-- severity: warning
-- advice: Look at what changed between the last good night and the first bad one; accept if the new level is intended.
-- params: kind = "auto", min_change = 0.025, min_creep = 0.06, min_jump = 0.25, min_nights = 5, evidence = 10.0
-- reads: benchmark, profile, graph, tuning, catalog
-- baseline: series
-- compares: series
-- grows: quietly
WITH judged AS (
    SELECT *,
           CASE WHEN unit_jump_at IS NOT NULL THEN 'its unit has probably changed'
                WHEN higher_is_better IS NULL THEN 'it is not known which way is better'
                WHEN NOT compared THEN 'too little history'
                -- A verdict that is new is given even on old points.
                WHEN regressed <> (series_id IN (SELECT series_id FROM store.findings
                                                 WHERE check_name = 'series_slower' AND closed_run IS NULL)) THEN NULL
                WHEN failed_at IS NOT NULL THEN 'its newest run failed'
                WHEN is_behind OR (is_overdue AND run_id <> $run_id) THEN 'expected, but no new value arrived' END AS reason
    FROM store.arrivals($as_of) WHERE kind = 'benchmark' AND (regressed OR NOT coalesce(is_retired, false))
), standing_shifts AS (
    SELECT c.*, j.higher_is_better
    FROM judged j JOIN store.shifts c USING (series_id)
    WHERE j.regressed AND j.reason IS NULL AND c.detected_at >= j.detected_at
), undone_steps AS (
    -- A partial recovery undoes the earlier step that is nearest to it in size.
    SELECT series_id, arg_min(up.detected_at, abs(ln(up.ratio * down.ratio))) AS detected_at
    FROM standing_shifts down JOIN standing_shifts up USING (series_id)
    WHERE down.direction = 'better' AND up.direction = 'worse' AND up.detected_at < down.detected_at
      AND abs(ln(up.ratio * down.ratio)) < ln(up.ratio) / 2
    GROUP BY series_id, down.detected_at
), standing_steps AS (
    SELECT *, pattern = 'step' AND if(higher_is_better, after < min(after) OVER earlier, after > max(after) OVER earlier)
                  AS is_further
    FROM standing_shifts ANTI JOIN undone_steps USING (series_id, detected_at)
    WHERE direction = 'worse'
    WINDOW earlier AS (PARTITION BY series_id ORDER BY detected_at ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
), histories AS (
    SELECT series_id, arg_min({last_good_at: last_good_at, first_bad_at: first_bad_at, detected_at: detected_at, noise: noise},
                              detected_at) AS first_step,
           bool_or(pattern = 'creep') AS is_creep, count(*) FILTER (is_further) AS further_steps,
           max(last_good_at) FILTER (is_further) AS before_further_at, max(first_bad_at) FILTER (is_further) AS further_at
    FROM standing_steps GROUP BY series_id
), slow AS (
    SELECT j.*, after, further_at, coalesce(further_steps, 0) AS further_count, if(is_creep, 'creep', 'step') AS pattern,
           coalesce(first_step.first_bad_at, first_bad_at) AS began_at,
           coalesce(first_step.detected_at, detected_at) AS confirmed_at,
           if(judged_as = 'noisy', coalesce(first_step.noise, noise), NULL) AS usual_noise,
           -- A further step has its own night, and its own suspects.
           coalesce(before_further_at, first_step.last_good_at, last_good_at) AS good_at,
           coalesce(further_at, began_at) AS bad_at
    FROM judged j
    JOIN (SELECT series_id, arg_max(after, detected_at) AS after FROM standing_shifts GROUP BY ALL) USING (series_id)
    LEFT JOIN histories USING (series_id)
)
SELECT series_id, version_id, line, name AS subject, 'level' AS key, true AS failed,
       concat(name, ': ', from_to(baseline, after, unit),
              if(pattern = 'creep', ', creeping since about ', ' since '), began_at::DATE,
              ', with a further step on ' || further_at::DATE,
              '; newest ' || nullif(quantity(last_value, unit), quantity(after, unit)),
              format(' (usual noise {:.1f}%)', 100 * usual_noise), '. ' || main_note) AS message,
       -- `alerts/slowdowns.py` groups these findings and writes their title. When the first step is undone and a later
       -- one stands, the cause changes, so that the finding starts anew and can join the later step's incident.
       concat('slower on ', coalesce(store.platform(device, runtime), source),
              ' since ' || nullif(began_at, first_bad_at)::DATE) AS cause,
       began_at AS since, recent_ratio AS size,
       ['further step ' || n FOR n IN range(further_count)] AS faults,
       json_object('before', baseline, 'after', after, 'newest', last_value, 'unit', unit, 'ratio', ratio,
                   'noise', usual_noise, 'pattern', pattern, 'judged_as', judged_as,
                   'last_good_at', good_at, 'first_bad_at', bad_at, 'detected_at', confirmed_at,
                   'notes', list_filter(list_append(notes, 'The time went to ' || sentence || ', by the profile ' || p.path || '.'),
                                        lambda note: note IS NOT NULL),
                   'suspects', coalesce(if(further_count = 0, suspects, NULL), []),
                   'culprits', coalesce(culprits, [])) AS details
FROM slow
LEFT JOIN store.changed_with((
    SELECT list({series_id: series_id, last_good_at: good_at, first_bad_at: bad_at}) FROM slow
)) USING (series_id)
LEFT JOIN (SELECT series_id, path, old_id, new_id FROM store.spanning_profiles) p USING (series_id)
LEFT JOIN store.culprits((SELECT list({old_id: old_id, new_id: new_id}) FROM store.spanning_profiles)) USING (old_id, new_id)
UNION ALL BY NAME
SELECT series_id, version_id, name AS subject, 'level' AS key, if(reason IS NULL, false, NULL) AS failed, reason AS message
FROM judged ANTI JOIN slow USING (series_id);
