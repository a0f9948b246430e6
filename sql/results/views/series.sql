-- The power of 1000 that a ratio is near (560 to 1780 times for 1), from -2 to 2; 0 for any other ratio.
CREATE MACRO store.thousands(ratio) AS
CASE WHEN ratio BETWEEN 560 AND 1780 THEN 1 WHEN ratio BETWEEN 560e3 AND 1780e3 THEN 2
     WHEN 1 / ratio BETWEEN 560 AND 1780 THEN -1 WHEN 1 / ratio BETWEEN 560e3 AND 1780e3 THEN -2 ELSE 0 END;

-- The stretches in which a series is probably in another unit: from a jump until it is undone. The detector does not
-- see their points, unless a user accepts the new unit.
CREATE VIEW store.unit_doubts AS
WITH counted_from AS (
    SELECT j.*, (SELECT max(data_at) FROM store.accepted_levels a
                 WHERE a.series_id = j.series_id AND data_at < j.measured_at) AS accepted_at
    FROM store.unit_jumps j
), stretches AS (
    SELECT series_id, measured_at AS from_at, before, after,
           lead(measured_at, 1, 'infinity'::TIMESTAMP) OVER (PARTITION BY series_id ORDER BY measured_at) AS until_at,
           sum(thousands) OVER (PARTITION BY series_id, accepted_at ORDER BY measured_at)::INTEGER AS thousands
    FROM counted_from
)
FROM stretches s
ANTI JOIN store.accepted_levels a ON a.series_id = s.series_id AND data_at >= from_at AND data_at < until_at
WHERE thousands <> 0;

-- One row per series whose newest values are probably in another unit.
CREATE VIEW store.unit_changes AS
WITH restated AS (
    SELECT series_id, max(measured_at) AS from_at, arg_max(before, measured_at) AS before,
           arg_max(after, measured_at) AS after, sum(thousands)::INTEGER AS thousands
    FROM store.restated_units GROUP BY series_id
)
FROM (SELECT * EXCLUDE (until_at), true AS is_withheld FROM store.unit_doubts WHERE until_at = 'infinity'
      UNION ALL BY NAME
      SELECT *, false AS is_withheld FROM restated WHERE thousands <> 0)
QUALIFY row_number() OVER (PARTITION BY series_id ORDER BY is_withheld DESC) = 1;

-- The view `series`, for use in this schema, where that name is the table's.
-- last_at: Time of the newest point, UTC.
-- last_value: Value of the newest point, in the series' unit.
-- line: Line of the newest point in its file.
-- version_id: The version of that file.
-- compared: False while there is too little history to judge it, or its unit is in doubt.
-- cadence_s: The time between its points: as configured, else the usual gap of a regular series; else NULL.
-- skips_weekends: It reports daily or more often, but had no point on the last two weekends before its newest.
-- unit_jump_at: Since when it is probably in another unit; those points are not judged until that is accepted.
CREATE VIEW store.standings AS
SELECT s.series_id, s.name, s.kind, s.model, s.device, s.runtime, s.variant, s.metric, s.unit, s.higher_is_better,
       t.nights, t.first_at, s.newest_at AS last_at, s.newest_value AS last_value,
       t.compared AND d.from_at IS NULL AS compared, t.baseline, t.level, t.noise, t.regressed, t.ratio,
       t.last_good_at, t.first_bad_at, t.detected_at, t.jump, t.regular, t.usual_gap_s,
       coalesce(p.cadence_s, if(t.regular, t.usual_gap_s, NULL)) AS cadence_s,
       coalesce(p.cadence_s, t.usual_gap_s, 0) < 2 * 86400
           AND coalesce(s.weekend_at < s.newest_at - INTERVAL 14 DAY, true) AS skips_weekends,
       d.from_at AS unit_jump_at, s.source, s.path, s.newest_line AS line, s.newest_version_id AS version_id,
       t.judged_as, t.min_change, t.recent_ratio
FROM store.series s
JOIN store.series_states t USING (series_id)
LEFT JOIN store.places p USING (source, path)
LEFT JOIN store.unit_changes d USING (series_id);

-- One row per series (a benchmark, or a profile's time per iteration) and how it stands after its newest night.
CREATE VIEW series AS FROM store.standings;

-- One row per confirmed change in the level of a series, for better or worse, past ones included.
-- is_speed_up: Better than the baseline then in force, so more than a recovery; it became the baseline.
CREATE VIEW shifts AS
SELECT series_id, s.name, s.kind, s.model, s.device, s.runtime, s.variant, s.metric, s.unit, c.direction, c.pattern,
       c.last_good_at, c.first_bad_at, c.detected_at, c.before, c.after, c.ratio, c.noise, c.is_regression,
       c.direction = 'better' AND e.baseline IS NULL AS is_speed_up
FROM store.shifts c
JOIN store.series s USING (series_id)
LEFT JOIN (
    SELECT series_id, event_at AS detected_at, arg_min_null(baseline, event) AS baseline FROM store.series_events GROUP BY ALL
) e USING (series_id, detected_at)
-- An accepted change of unit is a shift only to the detector.
WHERE NOT EXISTS (
    FROM store.unit_jumps j
    WHERE j.series_id = c.series_id AND j.measured_at BETWEEN c.last_good_at - INTERVAL 40 DAY AND c.detected_at
      AND c.ratio NOT BETWEEN 0.01 AND 100);

-- One row per confirmed slowdown of a series, past ones included. It depends only on dated points, settings and
-- accepts, not on when the audit ran.
-- stands: The series has neither recovered from it nor been accepted since.
CREATE VIEW regressions AS
SELECT c.* EXCLUDE (direction, is_regression, is_speed_up), t.regressed AND c.detected_at >= t.detected_at AS stands
FROM shifts c JOIN store.series_states t USING (series_id)
WHERE c.is_regression;

-- A moment in seconds, on a clock that counts Saturday and Sunday as Friday again if asked to.
CREATE MACRO store.clock_s(moment, skips_weekends) AS
epoch(moment) - if(skips_weekends, 86400, 0)
    * (2 * date_diff('day', DATE '0001-01-01', date_trunc('week', moment)::DATE) // 7 + greatest(isodow(moment) - 5, 0));

-- The time of each run. One whose clock was ahead takes that of a later run.
CREATE VIEW store.run_times AS SELECT run_id, min(as_of) OVER (ORDER BY run_id DESC) AS as_of FROM store.runs;

-- Every series with whether it reports on time, as of a moment. `is_behind`: its source has moved on by a whole gap
-- without it. `is_overdue`: it has also used up its grace, which lets a daily series miss one night.
CREATE MACRO store.arrivals(moment) AS TABLE
SELECT s.*, v.run_id, r.as_of AS seen_at, failed_at,
       coalesce(store.clock_s(least(max(last_at) OVER (PARTITION BY s.source), moment), skips_weekends)
                - store.clock_s(last_at, skips_weekends) >= 0.9 * cadence_s, false) AS is_behind,
       store.clock_s(moment, skips_weekends) - store.clock_s(greatest(last_at, failed_at), skips_weekends)
           > cadence_s + greatest(0.5 * cadence_s, 1.5 * least(cadence_s, 86400)) AS is_overdue,
       is_overdue AND series_id IN (SELECT series_id FROM store.findings
                                    WHERE check_name = 'series_overdue' AND accepted AND closed_run IS NULL) AS is_retired
FROM store.standings s
JOIN store.timeline v USING (version_id)
LEFT JOIN store.run_times r USING (run_id)
LEFT JOIN (
    SELECT (model, device, runtime, variant) AS benchmark, max(measured_at) AS failed_at FROM store.failures GROUP BY ALL
) ON benchmark = (s.model, s.device, s.runtime, s.variant) AND failed_at > last_at AND s.kind = 'benchmark';

-- Where a series runs, in words.
CREATE MACRO store.platform(device, runtime) AS nullif(concat_ws('/', device, runtime), '');

-- What a change for the worse, or the better, is called for a unit.
CREATE MACRO store.comparative(unit, is_worse) AS
if(unit IN ('s', 'fps', 'qps') OR unit LIKE '%/s', if(is_worse, 'slower', 'faster'), if(is_worse, 'worse', 'better'));
