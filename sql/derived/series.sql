-- After points.sql, whose tables it reads: finds jumps of unit, and brings store.series up to date.
CREATE OR REPLACE TEMP TABLE touched AS
SELECT series_id, kind, model, device, runtime, variant, metric, unit, higher_is_better,
       concat(model, ' ' || nullif(nullif(metric, 'latency'), 'iteration_time'), ' [' || variant || ']',
              ' on ' || nullif(concat_ws('/', device, runtime), ''), if(kind = 'profile', ' (profile)', '')) AS name
FROM per_file
QUALIFY row_number() OVER (PARTITION BY series_id ORDER BY measured_at DESC, seq DESC, source, path) = 1;

-- Each point beside the one before it, and beside the value that it replaced. Only
-- late data has to look that one up in the history.
CREATE OR REPLACE TEMP TABLE moves AS
WITH known AS (
    FROM store.series SEMI JOIN touched USING (series_id) WHERE isfinite(getvariable('since'))
), run AS (
    SELECT series_id, measured_at, value, version_id FROM new_points
    UNION ALL
    SELECT series_id, newest_at, newest_value, newest_version_id FROM known WHERE newest_at < getvariable('since')
    UNION ALL
    SELECT series_id, max(measured_at), arg_max(value, measured_at), arg_max(version_id, measured_at)
    FROM store.points SEMI JOIN (FROM known WHERE newest_at >= getvariable('since')) USING (series_id)
    WHERE measured_at < getvariable('since') GROUP BY series_id
)
SELECT series_id, measured_at, version_id, lag(version_id) OVER past AS previous_id, value AS after,
       lag(value) OVER past AS before, store.thousands(after / before) AS thousands, false AS is_restated
FROM run WINDOW past AS (PARTITION BY series_id ORDER BY measured_at)
QUALIFY before <> 0 AND after <> 0
UNION ALL
SELECT series_id, measured_at, n.version_id, o.version_id, n.value, o.value, store.thousands(n.value / o.value), true
FROM replaced o JOIN new_points n USING (series_id, measured_at) WHERE o.value <> 0 AND n.value <> 0;

-- A jump is one of unit if four in five of the file's values of that day and unit make it, or most of a profile's
-- operators. One model that is a thousand times slower is a regression.
CREATE OR REPLACE TEMP TABLE jumps AS
WITH shared AS (
    SELECT m.*, t.kind
    FROM moves m JOIN touched t USING (series_id) JOIN store.timeline v USING (version_id)
    WHERE measured_at::DATE IN (SELECT measured_at::DATE FROM moves WHERE thousands <> 0)
    QUALIFY thousands <> 0
        AND count(*) OVER (PARTITION BY source, path, measured_at::DATE, unit, is_restated, thousands)
            >= 0.8 * count(*) OVER (PARTITION BY source, path, measured_at::DATE, unit, is_restated)
), operators AS (
    SELECT old_id AS previous_id, new_id AS version_id, store.thousands(exp(median(ln(after_s / before_s)))) AS thousands
    FROM store.operator_pairs((SELECT list({old_id: previous_id, new_id: version_id}) FROM shared WHERE kind = 'profile'))
    WHERE before_s > 0 AND after_s > 0 GROUP BY old_id, new_id
)
SELECT series_id, measured_at, thousands, before, after, is_restated FROM shared
WHERE kind <> 'profile' OR (previous_id, version_id, thousands) IN (SELECT (previous_id, version_id, thousands) FROM operators);

CREATE OR REPLACE TEMP TABLE rejudged AS
WITH old_jumps AS (FROM store.unit_jumps WHERE measured_at >= getvariable('since')),
     new_jumps AS (SELECT * EXCLUDE (is_restated) FROM jumps WHERE NOT is_restated)
SELECT series_id, measured_at FROM ((FROM new_jumps EXCEPT FROM old_jumps) UNION ALL (FROM old_jumps EXCEPT FROM new_jumps));
INSERT INTO store.stale_series FROM rejudged;
DELETE FROM store.unit_jumps WHERE measured_at >= getvariable('since');
INSERT INTO store.unit_jumps SELECT * EXCLUDE (is_restated) FROM jumps WHERE NOT is_restated;

-- A rewrite that makes or mends a jump is told by that jump.
INSERT INTO store.restated_units
SELECT * EXCLUDE (is_restated) FROM jumps ANTI JOIN rejudged USING (series_id) WHERE is_restated
QUALIFY measured_at = max(measured_at) OVER (PARTITION BY series_id);

CREATE OR REPLACE TEMP TABLE renewed AS
WITH newest AS (
    SELECT series_id, measured_at AS newest_at, value AS newest_value, version_id AS newest_version_id, line AS newest_line,
           max(measured_at) FILTER (isodow(measured_at) > 5) OVER (PARTITION BY series_id) AS weekend_at
    FROM new_points QUALIFY measured_at = max(measured_at) OVER (PARTITION BY series_id)
)
SELECT t.*, v.source, v.path, n.* EXCLUDE (series_id) REPLACE (greatest(n.weekend_at, old.weekend_at) AS weekend_at)
FROM touched t
JOIN newest n USING (series_id)
JOIN store.timeline v ON v.version_id = n.newest_version_id
LEFT JOIN (FROM store.series WHERE isfinite(getvariable('since'))) old USING (series_id);

-- A new alias gives a series another id, and what was accepted goes with it.
UPDATE store.accepted_levels a SET series_id = moved.new_id
FROM (
    SELECT old.series_id AS old_id, min(new.series_id) AS new_id
    FROM (FROM store.series ANTI JOIN touched USING (series_id) WHERE getvariable('since') = '-infinity') old
    JOIN per_file new ON new.version_id = old.newest_version_id AND new.measured_at = old.newest_at
                     AND new.value = old.newest_value AND new.line IS NOT DISTINCT FROM old.newest_line
    GROUP BY ALL
) moved
WHERE a.series_id = moved.old_id;

DELETE FROM store.series WHERE series_id IN (SELECT series_id FROM touched) OR getvariable('since') = '-infinity';
INSERT INTO store.series BY NAME FROM renewed;

DROP TABLE recent; DROP TABLE per_file; DROP TABLE new_points; DROP TABLE changed; DROP TABLE replaced; DROP TABLE moves;
