-- The newest value of each series, with its incidents and all that casts doubt on it.
-- A benchmark that has only ever failed is no series, and has a row without a value.
WITH failures AS (
    SELECT (model, device, runtime, variant) AS benchmark, model, device, runtime, variant,
           arg_max(metric, measured_at) AS metric, arg_max(failure, measured_at) AS failure, max(measured_at) AS failed_at
    FROM failed_measurements GROUP BY model, device, runtime, variant
), found AS (
    SELECT series_id, list(DISTINCT incident_id) AS incidents FROM findings WHERE incident_id IS NOT NULL GROUP BY series_id
), reasons AS (
    SELECT series_id, min(reason) AS reason FROM uncompared GROUP BY series_id
), results AS (
    SELECT series_id, coalesce(c.model, s.model) AS model, c.precision, s.device, s.runtime, s.variant, s.metric, s.kind,
           s.unit, s.higher_is_better, s.last_value AS value, s.last_at, s.baseline, s.regressed, s.ratio, s.first_bad_at,
           c.model_path, if(c.stale, c.note, NULL) AS stale, n.incidents,
           coalesce(r.reason, if(s.compared, NULL, 'too little history')) AS reason,
           if(f.failed_at > s.last_at AND s.kind = 'benchmark', f.failed_at, NULL) AS failed_at, f.failure
    FROM series s
    LEFT JOIN scorecard c USING (series_id)
    LEFT JOIN found n USING (series_id)
    LEFT JOIN reasons r USING (series_id)
    LEFT JOIN failures f ON f.benchmark = (s.model, s.device, s.runtime, s.variant)
    UNION ALL BY NAME
    SELECT f.* EXCLUDE (benchmark), 'benchmark' AS kind
    FROM failures f ANTI JOIN series s ON f.benchmark = (s.model, s.device, s.runtime, s.variant)
)
SELECT *, count(*) OVER () AS total FROM results
ORDER BY incidents IS NULL, model, metric, variant, device, runtime, series_id LIMIT 50000;
