-- title: A profile's time per iteration got slower
-- category: regression
-- severity: warning
-- advice: Start with the operators that added the most; the view profile_changes has them all.
-- params: threshold = 0.20, min_change = 0.08, min_added_s = 0.00001
-- reads: profile, benchmark, graph, tuning, catalog
-- baseline: profile
-- compares: profiles
-- grows: quietly
WITH iteration_counts AS (
    -- Whether the lineage has versions with a known number of iterations, and versions without.
    -- One stray version without does not mislead the detector, which needs two nights.
    SELECT head_id AS version_id, bool_or(NOT is_uncounted) AS has_counted,
           NOT has_counted OR count(*) FILTER (is_uncounted) >= 2 AS has_uncounted
    FROM store.pasts JOIN store.timed_profiles USING (version_id) WHERE aspect = 'profile' GROUP BY head_id
), recent_versions AS (
    SELECT head_id, iteration_s, row_number() OVER newest_first AS place,
           abs(ln(iteration_s / lead(iteration_s) OVER newest_first)) AS change
    FROM (SELECT head_id, seq, iteration_s FROM store.profile_pasts WHERE version_id <> head_id
          UNION ALL
          SELECT version_id, seq, iteration_s FROM store.heads JOIN store.timed_profiles USING (version_id))
    WINDOW newest_first AS (PARTITION BY head_id ORDER BY seq DESC)
), recent_noise AS (
    -- The median change from one version to the next is about one standard deviation, and a step barely moves it.
    SELECT head_id AS version_id, median(change) AS nightly_noise, min(iteration_s) FILTER (place <= 3) AS best_of_three_s
    FROM recent_versions WHERE place <= 40 GROUP BY head_id HAVING count(*) >= 4
), unequal_lengths AS (
    -- Two recordings with an unknown number of iterations are of equal length only if most operators ran equally often.
    SELECT new_id AS version_id
    FROM store.operator_pairs((
        SELECT list({old_id: baseline_id, new_id: head_id}) FROM store.profile_baselines
        WHERE head_id IN (SELECT version_id FROM store.timed_profiles WHERE is_uncounted)))
    GROUP BY new_id HAVING avg((new.calls = old.calls)::INTEGER) < 0.5
), pairs AS (
    SELECT h.version_id, h.source, h.path, h.lineage, h.version_at, h.runtime AS stated_runtime, b.baseline_id,
           b.seq AS baseline_seq, b.iteration_s AS before_s, t.iteration_s AS after_s,
           s.series_id, s.model, s.device, s.runtime, s.baseline, s.ratio, s.last_good_at, s.first_bad_at,
           coalesce(if(t.is_uncounted, has_counted, has_uncounted), false) AS is_mixed,
           s.compared AS has_history, s.regressed AS has_regressed,
           sqrt(b.spread ** 2 + t.spread ** 2) AS joint_spread,
           if(has_history, s.noise, greatest(b.spread, t.spread)) AS noise,
           2 * coalesce(joint_spread, b.spread, t.spread) AS spread_margin,
           greatest(if(joint_spread IS NULL, $threshold, $min_change), spread_margin,
                    if(has_history, 5 * s.noise, 0), $min_added_s / before_s) AS one_night_margin,
           -- However erratic the iterations are, three slow nights in a row are judged by how much nights differ.
           if(nightly_noise IS NULL, NULL, greatest($threshold, 5 * nightly_noise, if(has_history, 5 * s.noise, 0),
                                                    $min_added_s / before_s)) AS history_margin,
           if(best_of_three_s > before_s * (1 + history_margin), least(one_night_margin, history_margin),
              one_night_margin) AS margin,
           CASE WHEN EXISTS (FROM store.timeline n WHERE n.source = h.source AND n.lineage = h.lineage
                                                     AND n.seq > h.seq AND n.is_current)
                    THEN 'the newest version is damaged or incomplete'
                WHEN after_s IS NULL THEN 'the profile holds no times'
                WHEN is_mixed AND (before_s IS NULL OR (t.is_uncounted AND after_s <= before_s * (1 + margin)))
                    THEN 'the number of iterations is known for only one of the two'
                WHEN s.unit_jump_at IS NOT NULL THEN 'its unit has probably changed'
                WHEN before_s IS NULL THEN 'no earlier version'
                WHEN h.version_id IN (FROM unequal_lengths)
                    THEN 'the numbers of iterations are unknown, and seem to differ' END AS obstacle
    FROM store.heads h
    LEFT JOIN store.timed_profiles t USING (version_id)
    LEFT JOIN iteration_counts USING (version_id)
    LEFT JOIN recent_noise USING (version_id)
    LEFT JOIN store.profile_baselines b ON b.head_id = h.version_id
    LEFT JOIN store.profile_series s ON s.source = h.source AND s.lineage = h.lineage
    WHERE h.kind = 'profile'
), since_baseline AS (
    SELECT o.*, p.baseline, p.last_good_at,
           max(o.seq) FILTER (o.iteration_s <= before_s * (1 + margin)) OVER (PARTITION BY head_id) AS good_seq
    FROM pairs p JOIN store.profile_pasts o ON o.head_id = p.version_id
    WHERE o.seq >= baseline_seq AND (p.has_regressed OR after_s > before_s * (1 + margin))
), slowdown_starts AS (
    SELECT head_id AS version_id, max(version_at) FILTER (seq = good_seq) AS good_at,
           min(version_at) FILTER (seq > good_seq) AS bad_at,
           max(iteration_s) FILTER (seq BETWEEN good_seq - 40 AND good_seq) AS spike_s,
           arg_min(version_id, (abs(iteration_s - baseline), -seq)) FILTER (version_at <= last_good_at) AS usual_id
    FROM since_baseline GROUP BY head_id
), verdicts AS (
    SELECT *, coalesce(has_regressed AND baseline * (ratio - 1) > $min_added_s, false) AS is_confirmed,
           -- If the series was this slow before and recovered, leave the verdict to the detector.
           after_s > before_s * (1 + margin) AND NOT coalesce(has_history AND spike_s > before_s * (1 + margin)
                                                              AND after_s < 1.1 * spike_s, false) AS is_over,
           -- A result inside a very wide margin proves nothing, unless earlier nights show that it is usual.
           spread_margin > greatest($threshold, $min_added_s / before_s)
               AND (spread_margin > 0.5 OR after_s > before_s * (1 + $threshold))
               AND after_s * (1 + margin) >= before_s AS is_erratic,
           coalesce(after_s <= before_s * (1 + history_margin) AND (has_history OR history_margin <= 0.5), false) AS is_usual,
           coalesce(obstacle, if(is_erratic AND NOT (is_usual OR is_confirmed OR is_over),
                                 'its iterations vary too much to tell', NULL)) AS reason,
           if(reason IS NULL, is_confirmed OR is_over, NULL) AS failed
    FROM pairs LEFT JOIN slowdown_starts USING (version_id)
), runtimes AS (
    SELECT device, list(DISTINCT runtime) AS benchmarked FROM store.series WHERE kind = 'benchmark' GROUP BY ALL
), slow AS (
    SELECT series_id, version_id, source, path, lineage, device, noise, margin,
           if(is_confirmed, coalesce(usual_id, baseline_id), baseline_id) AS old_id, version_id AS new_id,
           if(is_confirmed, baseline, before_s) AS before, if(is_confirmed, baseline * ratio, after_s) AS after,
           if(is_confirmed, j.last_good_at, good_at) AS last_good_at,
           if(is_confirmed, j.first_bad_at, coalesce(bad_at, version_at)) AS first_bad_at,
           -- Use the benchmarks' name for the device's runtime, so that the profile joins their incident.
           store.platform(device, if(stated_runtime IS NULL AND len(benchmarked) = 1, benchmarked[1], runtime)) AS platform
    FROM verdicts j LEFT JOIN runtimes USING (device) WHERE failed
)
SELECT series_id, version_id, 'time per iteration' AS subject, true AS failed, margin,
       concat('an iteration went ', from_to(before, after, 's'), ': ' || sentence) AS message,
       if(device IS NULL, 'slower in ' || source || '/' || lineage, 'slower on ' || platform) AS cause,
       if(device IS NULL, 'Profile {path} is slower', '{n} profile{s} slower on ' || platform) AS title,
       first_bad_at AS since, after / before AS size,
       json_object('before', before, 'after', after, 'unit', 's', 'ratio', after / before, 'noise', noise,
                   'last_good_at', last_good_at, 'first_bad_at', first_bad_at, 'notes', coalesce(notes, []),
                   'culprits', coalesce(culprits, [])) AS details
FROM slow
LEFT JOIN store.culprits((SELECT list({old_id: old_id, new_id: new_id}) FROM slow)) USING (old_id, new_id)
LEFT JOIN store.changed_with((
    SELECT list({series_id: series_id, last_good_at: last_good_at, first_bad_at: first_bad_at}) FROM slow
)) USING (series_id)
UNION ALL BY NAME
SELECT series_id, version_id, 'time per iteration' AS subject, failed, margin, reason AS message,
       reason = 'no earlier version' AS is_baseline
FROM verdicts WHERE failed IS NOT true;
