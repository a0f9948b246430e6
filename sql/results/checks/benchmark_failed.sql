-- title: A benchmark fails instead of giving a value
-- category: coverage
-- severity: warning
-- advice: Read the failure in the file and repair the model or its job; accept if it is not expected to run.
-- params: history_days = 30
-- reads: benchmark
WITH failing AS (
    SELECT f.*, store.platform(f.device, f.runtime) AS platform, v.source,
           concat(f.model, ' ' || nullif(metric, 'latency'), ' [' || variant || ']', ' on ' || platform) AS name,
           epoch(r.as_of - measured_at) > $history_days * 86400 AS is_history
    FROM store.failing f JOIN store.timeline v USING (version_id) JOIN store.run_times r USING (run_id)
)
SELECT series_id, version_id, line, name AS subject, if(series_id IS NULL, name, 'failure') AS key, true AS failed,
       concat(name, ': failed on ', measured_at::DATE, ' (' || failure[:120] || ')', '; ',
              coalesce('its last value is of ' || last_good_at::DATE, 'it has never given a value')) AS message,
       if(series_id IS NULL OR is_history, 'note', NULL) AS severity,
       'failing on ' || coalesce(platform, source) AS cause, since,
       concat('{n} benchmark{s} failing', ' on ' || platform) AS title,
       json_object('last_good_at', last_good_at, 'first_bad_at', since) AS details
FROM failing
UNION ALL BY NAME
SELECT series_id, newest_version_id AS version_id, name AS subject, 'failure' AS key, false AS failed
FROM store.series ANTI JOIN failing USING (series_id) WHERE kind = 'benchmark';
