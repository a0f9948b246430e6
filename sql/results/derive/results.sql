-- Works out which rows each new version of a results file brings, and from which day on the points must be made again.
-- That is the oldest day that a new version speaks of, so a usual night touches one night.
-- reads: store.timeline, versions, runs, parts, measurement_rows and results_of(); $horizon, after which a date is in the future
-- writes: store.folded, carried_rows, misdated_results and failures
-- gives: the temporary tables first_changed_day and file_values, for points.sql and series.sql; the caller drops them
CREATE OR REPLACE TEMP TABLE usable_versions AS
SELECT version_id, content_id, version_at, lag(content_id) OVER (PARTITION BY source, path ORDER BY seq) AS previous_id
FROM store.timeline WHERE kind IN ('benchmark', 'profile') AND is_usable;

CREATE OR REPLACE TEMP TABLE new_versions AS
WITH up_to_date AS (
    FROM store.folded WHERE version_id NOT IN (SELECT version_id FROM store.misdated_results WHERE stated_at <= $horizon)
), compared_before AS (
    SELECT version_id FROM store.folded WHERE previous_id IS NOT NULL
)
SELECT v.*, version_id NOT IN (FROM compared_before) AS is_first_comparison,
       previous_id IS NOT NULL AND NOT EXISTS (
           SELECT part_id FROM store.parts WHERE content_id = v.previous_id
           EXCEPT SELECT part_id FROM store.parts WHERE content_id = v.content_id
       ) AS grew
FROM usable_versions v
ANTI JOIN up_to_date f ON f.version_id = v.version_id AND f.content_id = v.content_id AND f.version_at = v.version_at
                      AND f.previous_id IS NOT DISTINCT FROM v.previous_id;

-- A version that was read again, or got another time or predecessor, can have lost rows of any time.
CREATE OR REPLACE TEMP TABLE outdated_versions AS
SELECT version_id FROM store.folded
WHERE version_id IN (SELECT version_id FROM new_versions) OR version_id NOT IN (SELECT version_id FROM usable_versions);
DELETE FROM store.folded WHERE version_id IN (FROM outdated_versions);
DELETE FROM store.carried_rows WHERE version_id NOT IN (SELECT version_id FROM store.folded);
DELETE FROM store.misdated_results WHERE version_id NOT IN (SELECT version_id FROM store.folded);

-- A file that was written anew with rows added keeps its old rows under their old version, and so their old time.
CREATE OR REPLACE TEMP TABLE rewritten_rows AS
WITH sides AS (
    SELECT version_id, unnest([previous_id, content_id]) AS content_id, unnest([false, true]) AS is_new
    FROM new_versions WHERE previous_id IS NOT NULL AND NOT grew
)
SELECT version_id, store.row_hash(r) AS row_hash, count(*) FILTER (NOT is_new) AS old_copies,
       coalesce(list(r.line ORDER BY r.line) FILTER (is_new), []) AS new_lines
FROM sides JOIN store.parts USING (content_id) JOIN store.measurement_rows r USING (part_id)
GROUP BY ALL;

INSERT INTO store.folded (version_id, content_id, previous_id, version_at, adds_only)
SELECT version_id, content_id, previous_id, version_at, grew OR version_id IN (
           SELECT version_id FROM rewritten_rows GROUP BY version_id HAVING bool_and(len(new_lines) >= old_copies))
FROM new_versions;

INSERT INTO store.carried_rows
SELECT version_id, unnest(new_lines[:old_copies]), row_hash
FROM rewritten_rows JOIN store.folded USING (version_id) WHERE adds_only AND old_copies > 0;

SET VARIABLE versions = (SELECT coalesce(list(version_id), []) FROM new_versions);
CREATE OR REPLACE TEMP TABLE loaded_rows AS SELECT * EXCLUDE (extra) FROM store.results_of(getvariable('versions'));

-- A result from the future would stay the newest and hide all others. If it came with well-dated results of its series,
-- it is left out. If not, it is that series' news, and takes the time at which it came.
INSERT INTO store.misdated_results BY NAME
WITH flagged AS (
    SELECT version_id, series_id, line, measured_at, measured_at > $horizon AND time_source IN ('record', 'path') AS is_ahead
    FROM loaded_rows WHERE series_id IN (SELECT series_id FROM loaded_rows WHERE measured_at > $horizon)
), arrivals AS (
    SELECT version_id, seen_at, least(version_at, as_of) AS came_at
    FROM store.versions v JOIN store.timeline USING (version_id) JOIN store.runs r ON r.run_id = v.run_id
), dated AS (
    SELECT *, if(bool_and(is_ahead) OVER together, came_at - (max(measured_at) OVER together - measured_at), NULL) AS taken_at
    FROM flagged JOIN arrivals USING (version_id)
    WINDOW together AS (PARTITION BY series_id, seen_at)
)
SELECT version_id, series_id, measured_at AS stated_at, min(line) AS line, min(taken_at) AS taken_at
FROM dated WHERE is_ahead GROUP BY ALL;

CREATE OR REPLACE TEMP VIEW dated_rows AS
SELECT r.* REPLACE (if(m.stated_at IS NULL, r.measured_at, m.taken_at) AS measured_at)
FROM loaded_rows r
LEFT JOIN store.misdated_results m
    ON m.version_id = r.version_id AND m.series_id = r.series_id AND m.stated_at = r.measured_at;

UPDATE store.folded f SET until_at = r.until_at
FROM (SELECT version_id, max(measured_at) AS until_at FROM dated_rows GROUP BY ALL) r WHERE r.version_id = f.version_id;

SET VARIABLE since = (
    SELECT if(EXISTS (FROM outdated_versions) OR NOT EXISTS (FROM store.folded ANTI JOIN new_versions USING (version_id)),
              '-infinity'::TIMESTAMP, coalesce(min(measured_at)::DATE::TIMESTAMP, 'infinity'::TIMESTAMP))
    FROM dated_rows
);
CREATE OR REPLACE TEMP TABLE first_changed_day AS SELECT getvariable('since') AS since;

-- Older versions speak of those days too.
SET VARIABLE versions = (
    SELECT coalesce(list(version_id), []) FROM store.folded ANTI JOIN new_versions USING (version_id)
    WHERE until_at >= getvariable('since')
);
INSERT INTO loaded_rows
SELECT * EXCLUDE (extra) FROM store.results_of(getvariable('versions')) WHERE measured_at >= getvariable('since');

DELETE FROM store.failures WHERE measured_at >= getvariable('since');
INSERT INTO store.failures BY NAME
SELECT model, device, runtime, variant, metric, measured_at, failure, version_id, line
FROM dated_rows WHERE value IS NULL AND measured_at >= getvariable('since')
QUALIFY row_number() OVER (
    PARTITION BY model, device, runtime, variant, metric, measured_at ORDER BY seq, source, path, line) = 1;

-- One row per series, time, path and edition. A version that changed or dropped rows starts a new edition of its path,
-- which corrects what the earlier ones said of the same time.
CREATE OR REPLACE TEMP TABLE file_values AS
WITH editions AS (
    SELECT version_id, sum((NOT adds_only)::INTEGER) OVER (PARTITION BY source, path ORDER BY seq) AS edition
    FROM store.folded JOIN store.timeline USING (version_id)
), medians AS (
    SELECT series_id, measured_at, source, path, edition, kind, model, device, runtime, variant, metric, unit,
           bool_or(higher_is_better) AS higher_is_better, median(value) AS value, count(*) AS results,
           arg_min(version_id, seq) AS version_id, min(seq) AS seq, min(line) AS line,
           max(runtime_version) AS runtime_version, max(host) AS host, bool_or(time_source = 'record') AS has_own_time
    FROM dated_rows JOIN editions USING (version_id)
    WHERE value IS NOT NULL AND measured_at >= getvariable('since')
    GROUP BY ALL
)
SELECT *, lead(edition) OVER in_order IS NULL AS is_latest,
       lag(value) OVER in_order AS replaced_value, lag(version_id) OVER in_order AS replaced_id,
       version_id IN (SELECT version_id FROM new_versions WHERE is_first_comparison) AS is_first_comparison
FROM medians
WINDOW in_order AS (PARTITION BY series_id, measured_at, source, path ORDER BY edition);

DROP VIEW dated_rows;
DROP TABLE usable_versions;
DROP TABLE new_versions;
DROP TABLE outdated_versions;
DROP TABLE rewritten_rows;
DROP TABLE loaded_rows;
RESET VARIABLE versions;
RESET VARIABLE since;
