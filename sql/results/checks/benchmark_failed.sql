-- title: A benchmark or test fails
-- category: coverage
-- severity: warning
-- advice: Read the failure in the file and repair the model or its job; accept if it is not expected to run.
-- params: history_days = 30
-- reads: benchmark
WITH successes AS (
    -- A test that passes and gives no number has the metric `passed`, which ends a failure of any of its metrics.
    SELECT f.model, f.device, f.runtime, f.variant, f.metric, max(s.newest_at) AS last_good_at,
           arg_max(s.series_id, (s.newest_at, s.series_id)) AS series_id, bool_and(s.metric = 'passed') AS is_test
    FROM (SELECT DISTINCT model, device, runtime, variant, metric FROM store.failures) f
    JOIN store.series s ON (s.model, s.device, s.runtime, s.variant) = (f.model, f.device, f.runtime, f.variant)
    WHERE s.kind = 'benchmark' AND (s.metric IN (f.metric, 'passed') OR f.metric = 'passed')
    GROUP BY ALL
), newest_failures AS (
    SELECT f.*, s.series_id, s.last_good_at, s.is_test, min(f.measured_at) OVER one AS since
    FROM store.failures f
    JOIN store.timeline v USING (version_id)
    LEFT JOIN successes s
        ON (s.model, s.device, s.runtime, s.variant, s.metric) = (f.model, f.device, f.runtime, f.variant, f.metric)
    WHERE s.last_good_at IS NULL OR f.measured_at > s.last_good_at
       -- In a table, a value beside a failure may be a retry that worked. From a harness, both are repetitions.
       OR (f.measured_at = s.last_good_at AND NOT starts_with(v.format, 'measurements'))
    WINDOW one AS (PARTITION BY f.model, f.device, f.runtime, f.variant, f.metric)
    QUALIFY f.measured_at = max(f.measured_at) OVER one
), failing AS (
    SELECT f.*, store.platform(f.device, f.runtime) AS platform, v.source,
           concat(f.model, if(metric IN ('latency', 'passed'), NULL, ' ' || metric), ' [' || variant || ']', ' on ' || platform) AS name,
           epoch(r.as_of - measured_at) > $history_days * 86400 AS is_history
    FROM newest_failures f JOIN store.timeline v USING (version_id) JOIN store.run_times r USING (run_id)
)
SELECT series_id, version_id, line, name AS subject, if(series_id IS NULL, name, 'failure') AS key, true AS failed,
       if(series_id IS NULL OR is_history, 'note', NULL) AS severity,
       -- An incident tells the nights once, from `details`. A note has only its message.
       concat(name, ': failed', if(severity = 'note', ' on ' || measured_at::DATE, NULL), ' (' || failure[:120] || ')',
              CASE WHEN series_id IS NULL THEN '; it has never given a value'
                   WHEN is_history THEN '; it last worked on ' || last_good_at::DATE END) AS message,
       'failing on ' || coalesce(platform, source) AS cause, since,
       concat('{n} ', if(is_test, 'test', 'benchmark'), '{s} failing', ' on ' || platform) AS title,
       json_object('last_good_at', last_good_at, 'first_bad_at', since) AS details
FROM failing
UNION ALL BY NAME
SELECT series_id, newest_version_id AS version_id, name AS subject, 'failure' AS key, false AS failed
FROM store.series ANTI JOIN failing USING (series_id) WHERE kind = 'benchmark';
