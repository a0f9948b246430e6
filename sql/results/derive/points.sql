-- Makes the points from $since on again, and tells the detector which series changed.
-- reads: file_values and $since; store.series, moved_files and timeline
-- writes: store.points, republished_points and stale_series
CREATE OR REPLACE TEMP TABLE new_points AS
WITH stated AS (
    FROM file_values WHERE is_latest AND NOT is_withdrawn
), disputed AS (
    SELECT series_id, measured_at FROM stated GROUP BY ALL HAVING min(value) <> max(value)
), corrected AS (
    -- Files that still differ are of one lineage, where the later one is right. Only `{_}` declares them repeats.
    SELECT series_id, measured_at, source, path, (source, path) IN (SELECT (source, path) FROM store.moved_files) AS is_moved
    FROM stated SEMI JOIN disputed USING (series_id, measured_at)
    JOIN (SELECT version_id, lineage FROM store.timeline) USING (version_id)
    QUALIFY value <> first(value) OVER (PARTITION BY series_id, measured_at ORDER BY is_moved, seq DESC, source, path)
        AND (is_moved OR NOT contains(lineage, '{_}'))
), without_copies AS (
    -- Files that agree on a value are copies of one result.
    FROM stated ANTI JOIN corrected USING (series_id, measured_at, source, path)
    QUALIFY row_number() OVER (PARTITION BY series_id, measured_at, value ORDER BY seq, source, path) = 1
)
SELECT series_id, measured_at, median(value) OVER point AS value, sum(results) OVER point AS results,
       version_id, line, runtime_version, host, device, has_own_time
FROM without_copies
WINDOW point AS (PARTITION BY series_id, measured_at)
QUALIFY row_number() OVER (point ORDER BY seq, source, path) = 1;

-- A stuck job publishes its last results again under a new date. Its sign is that a file repeats every value of a
-- device exactly, although some of those series had never stood still. In rows with their own times it takes two such
-- series, since one can repeat by chance.
DELETE FROM store.republished_points WHERE measured_at >= $since::TIMESTAMP;
INSERT INTO store.republished_points
WITH may_repeat AS (
    -- Spares the other series a look at their whole history.
    SELECT series_id FROM new_points n LEFT JOIN store.series s USING (series_id) GROUP BY series_id
    HAVING count(DISTINCT value) < count(*) OR bool_or(value = newest_value OR newest_at >= $since::TIMESTAMP)
), history AS (
    SELECT series_id, measured_at, value
    FROM (FROM store.points UNION ALL BY NAME FROM store.republished_points) SEMI JOIN may_repeat USING (series_id)
    WHERE measured_at < $since::TIMESTAMP
    UNION ALL
    SELECT series_id, measured_at, value FROM new_points SEMI JOIN may_repeat USING (series_id)
), compared AS (
    -- With lag, since a list over a window takes memory that cannot spill.
    SELECT *, coalesce(value = lag(value) OVER past, false) AS repeats,
           CASE WHEN NOT repeats THEN list_unique([
               value, lag(value) OVER past, lag(value, 2) OVER past, lag(value, 3) OVER past, lag(value, 4) OVER past,
               lag(value, 5) OVER past, lag(value, 6) OVER past]) = 7 END AS has_varied
    FROM history WINDOW past AS (PARTITION BY series_id ORDER BY measured_at)
    QUALIFY repeats OR value = lead(value) OVER past
), repeats AS (
    -- What counts is whether the series had varied when the value first came.
    SELECT series_id, measured_at,
           last_value(has_varied IGNORE NULLS) OVER (PARTITION BY series_id ORDER BY measured_at) AS is_noisy
    FROM compared QUALIFY repeats
)
SELECT series_id, measured_at, value
FROM new_points LEFT JOIN repeats USING (series_id, measured_at)
WINDOW published AS (PARTITION BY version_id, device, measured_at::DATE)
QUALIFY count(is_noisy) OVER published = count(*) OVER published
    AND count(*) FILTER (is_noisy) OVER published >= if(has_own_time, 2, 1);

DELETE FROM new_points n USING store.republished_points r WHERE n.series_id = r.series_id AND n.measured_at = r.measured_at;

CREATE OR REPLACE TEMP TABLE changed_points AS
WITH old AS (FROM store.points WHERE measured_at >= $since::TIMESTAMP),
     new AS (SELECT * EXCLUDE (device, has_own_time) FROM new_points)
SELECT DISTINCT series_id, measured_at FROM ((FROM new EXCEPT FROM old) UNION ALL (FROM old EXCEPT FROM new));

DELETE FROM store.points p USING changed_points c
WHERE p.series_id = c.series_id AND p.measured_at = c.measured_at AND p.measured_at >= $since::TIMESTAMP;
INSERT INTO store.points BY NAME
SELECT * EXCLUDE (device, has_own_time) FROM new_points SEMI JOIN changed_points USING (series_id, measured_at)
ORDER BY measured_at;
INSERT INTO store.stale_series SELECT series_id, min(measured_at) FROM changed_points GROUP BY series_id;

DROP TABLE new_points;
DROP TABLE changed_points;
