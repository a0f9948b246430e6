-- Finds changes of unit, and brings the series that have results from $since on up to date.
-- reads: file_values and $since; store.points, timeline, versions and operator_pairs()
-- writes: store.series, unit_jumps, restated_units, accepted_levels and stale_series
CREATE OR REPLACE TEMP TABLE touched_series AS
SELECT series_id, kind, model, device, runtime, variant, metric, unit, higher_is_better,
       concat(model, ' ' || nullif(nullif(metric, 'latency'), 'iteration_time'), ' [' || variant || ']',
              ' on ' || nullif(concat_ws('/', device, runtime), ''), if(kind = 'profile', ' (profile)', '')) AS name
FROM file_values WHERE is_latest
QUALIFY row_number() OVER (PARTITION BY series_id ORDER BY is_withdrawn, measured_at DESC, seq DESC, source, path) = 1;

-- Their points from $since on, and the last one before. Only late data has to look that one up in the history.
CREATE OR REPLACE TEMP TABLE latest_points AS
WITH known AS (
    FROM store.series SEMI JOIN touched_series USING (series_id) WHERE isfinite($since::TIMESTAMP)
), with_late_data AS (
    FROM known WHERE newest_at >= $since::TIMESTAMP
)
SELECT series_id, measured_at, value, version_id, line FROM store.points WHERE measured_at >= $since::TIMESTAMP
UNION ALL
SELECT series_id, newest_at, newest_value, newest_version_id, newest_line FROM known WHERE newest_at < $since::TIMESTAMP
UNION ALL
SELECT series_id, max(measured_at), arg_max(value, measured_at), arg_max(version_id, measured_at),
       arg_max_null(line, measured_at)
FROM store.points SEMI JOIN with_late_data USING (series_id) WHERE measured_at < $since::TIMESTAMP GROUP BY series_id;

-- A jump is one of unit if four in five of the file's values of that day and unit make it, or most of a profile's
-- operators. One model that is a thousand times slower is a regression.
CREATE OR REPLACE TEMP TABLE jumps AS
WITH pairs AS (
    -- Each point beside the one before it, and each value beside the one that it replaced.
    SELECT series_id, measured_at, version_id, lag(version_id) OVER past AS previous_id, value AS after,
           lag(value) OVER past AS before, false AS is_restated
    FROM latest_points WINDOW past AS (PARTITION BY series_id ORDER BY measured_at)
    UNION ALL
    SELECT series_id, measured_at, version_id, replaced_id, value, replaced_value, true
    FROM file_values WHERE is_first_comparison
), moves AS (
    SELECT *, store.thousands(after / before) AS thousands FROM pairs WHERE before <> 0 AND after <> 0
), of_whole_files AS (
    SELECT m.*, t.kind
    FROM moves m JOIN touched_series t USING (series_id) JOIN store.timeline v USING (version_id)
    WHERE measured_at::DATE IN (SELECT measured_at::DATE FROM moves WHERE thousands <> 0)
    QUALIFY thousands <> 0
        AND count(*) OVER (PARTITION BY source, path, measured_at::DATE, unit, if(is_restated, version_id, NULL), thousands)
            >= 0.8 * count(*) OVER (PARTITION BY source, path, measured_at::DATE, unit, if(is_restated, version_id, NULL))
), of_operators AS (
    SELECT old_id AS previous_id, new_id AS version_id, store.thousands(exp(median(ln(after_s / before_s)))) AS thousands
    FROM store.operator_pairs((SELECT list({old_id: previous_id, new_id: version_id}) FROM of_whole_files WHERE kind = 'profile'))
    WHERE before_s > 0 AND after_s > 0 GROUP BY old_id, new_id
)
SELECT series_id, measured_at, thousands, before, after, is_restated, version_id FROM of_whole_files
WHERE kind <> 'profile' OR (previous_id, version_id, thousands) IN (SELECT (previous_id, version_id, thousands) FROM of_operators);

INSERT INTO store.stale_series
WITH old AS (FROM store.unit_jumps WHERE measured_at >= $since::TIMESTAMP),
     new AS (SELECT * EXCLUDE (is_restated, version_id) FROM jumps WHERE NOT is_restated)
SELECT series_id, measured_at FROM ((FROM new EXCEPT FROM old) UNION ALL (FROM old EXCEPT FROM new));
DELETE FROM store.unit_jumps WHERE measured_at >= $since::TIMESTAMP;
INSERT INTO store.unit_jumps SELECT * EXCLUDE (is_restated, version_id) FROM jumps WHERE NOT is_restated;

-- A commit or run that rescales all of a series' past leaves no jump in it. One that rescales only a part makes or
-- mends a jump, and is told by that jump.
INSERT INTO store.restated_units
WITH arrivals AS (
    SELECT version_id, {position: seen_order, run: run_id} AS arrival FROM store.versions
), rescaled AS (
    SELECT series_id, arrival, thousands, count(DISTINCT measured_at) AS times, max(measured_at) AS measured_at,
           arg_max(before, measured_at) AS before, arg_max(after, measured_at) AS after
    FROM jumps JOIN arrivals USING (version_id) WHERE is_restated GROUP BY ALL
), all_times AS (
    SELECT series_id, measured_at, arrival
    FROM (SELECT series_id, measured_at, version_id FROM file_values WHERE value <> 0
          UNION ALL
          SELECT series_id, measured_at, version_id FROM store.points WHERE measured_at < $since::TIMESTAMP)
    SEMI JOIN rescaled USING (series_id) JOIN arrivals USING (version_id)
)
SELECT series_id, measured_at, thousands, before, after FROM rescaled r
WHERE times >= (SELECT count(DISTINCT t.measured_at) FROM all_times t WHERE t.series_id = r.series_id AND t.arrival < r.arrival);

-- A new alias or label gives a series another id, and what was accepted goes with it.
UPDATE store.accepted_levels a SET series_id = moved.new_id
FROM (
    SELECT old.series_id AS old_id, min(new.series_id) AS new_id
    FROM (FROM store.series ANTI JOIN touched_series USING (series_id) WHERE $since::TIMESTAMP = '-infinity') old
    JOIN file_values new ON new.version_id = old.newest_version_id AND new.measured_at = old.newest_at
                        AND new.value = old.newest_value AND new.line IS NOT DISTINCT FROM old.newest_line
    GROUP BY ALL
) moved
WHERE a.series_id = moved.old_id;

CREATE OR REPLACE TEMP TABLE renewed_series AS
WITH newest AS (
    SELECT series_id, measured_at AS newest_at, value AS newest_value, version_id AS newest_version_id, line AS newest_line,
           max(measured_at) FILTER (isodow(measured_at) > 5) OVER (PARTITION BY series_id) AS weekend_at
    FROM latest_points QUALIFY measured_at = max(measured_at) OVER (PARTITION BY series_id)
)
SELECT t.*, v.source, v.path,
       n.* EXCLUDE (series_id) REPLACE (greatest(n.weekend_at, if(isfinite($since::TIMESTAMP), old.weekend_at, NULL)) AS weekend_at)
FROM touched_series t
JOIN newest n USING (series_id)
JOIN store.timeline v ON v.version_id = n.newest_version_id
LEFT JOIN store.series old USING (series_id);

DELETE FROM store.series WHERE series_id IN (SELECT series_id FROM touched_series) OR $since::TIMESTAMP = '-infinity';
INSERT INTO store.series BY NAME FROM renewed_series;

DROP TABLE touched_series;
DROP TABLE latest_points;
DROP TABLE jumps;
DROP TABLE renewed_series;
