-- Folds new results into store.points and store.failures, and tells the detector which series changed. The work starts
-- at the oldest time that a new version speaks of, so a usual night touches one night.
CREATE OR REPLACE TEMP TABLE chain AS
SELECT version_id, content_id, version_at, lag(content_id) OVER (PARTITION BY source, path ORDER BY seq) AS previous_id
FROM store.timeline WHERE kind IN ('benchmark', 'profile') AND is_usable;

CREATE OR REPLACE TEMP TABLE fresh AS
SELECT c.*, previous_id IS NOT NULL AND NOT EXISTS (
           SELECT part_id FROM store.parts WHERE content_id = c.previous_id
           EXCEPT SELECT part_id FROM store.parts WHERE content_id = c.content_id
       ) AS grew
FROM chain c
ANTI JOIN store.folded f
    ON f.version_id = c.version_id AND f.content_id = c.content_id AND f.previous_id IS NOT DISTINCT FROM c.previous_id;

-- A version that was read again or got another predecessor can have lost rows of any time.
CREATE OR REPLACE TEMP TABLE outdated AS
SELECT version_id FROM store.folded
WHERE version_id IN (SELECT version_id FROM fresh) OR version_id NOT IN (SELECT version_id FROM chain);
DELETE FROM store.folded WHERE version_id IN (FROM outdated);
DELETE FROM store.carried_rows WHERE version_id IN (FROM outdated) OR version_id IN (SELECT version_id FROM fresh);

-- A file that was written anew with rows added keeps its old rows under their old version, and so their old time.
CREATE OR REPLACE TEMP TABLE rewritten AS
WITH sides AS (
    SELECT version_id, unnest([previous_id, content_id]) AS content_id, unnest([false, true]) AS is_new
    FROM fresh WHERE previous_id IS NOT NULL AND NOT grew
)
SELECT version_id, store.row_hash(r) AS row_hash, count(*) FILTER (NOT is_new) AS old_copies,
       coalesce(list(r.line ORDER BY r.line) FILTER (is_new), []) AS new_lines
FROM sides JOIN store.parts USING (content_id) JOIN store.measurement_rows r USING (part_id)
GROUP BY ALL;

INSERT INTO store.folded (version_id, content_id, previous_id, adds_only)
SELECT version_id, content_id, previous_id, grew OR version_id IN (
           SELECT version_id FROM rewritten GROUP BY version_id HAVING bool_and(len(new_lines) >= old_copies))
FROM fresh;

INSERT INTO store.carried_rows
SELECT version_id, unnest(new_lines[:old_copies]), row_hash
FROM rewritten JOIN store.folded USING (version_id) WHERE adds_only AND old_copies > 0;

SET VARIABLE versions = (SELECT coalesce(list(version_id), []) FROM fresh);
CREATE OR REPLACE TEMP TABLE recent AS
SELECT * EXCLUDE (extra, time_source) FROM store.results_of(getvariable('versions'));

UPDATE store.folded f SET until_at = r.until_at
FROM (SELECT version_id, max(measured_at) AS until_at FROM recent GROUP BY ALL) r WHERE r.version_id = f.version_id;

SET VARIABLE since = (
    SELECT if(EXISTS (FROM outdated) OR NOT EXISTS (FROM store.folded ANTI JOIN fresh USING (version_id)),
              '-infinity'::TIMESTAMP, coalesce(min(measured_at)::DATE::TIMESTAMP, 'infinity'::TIMESTAMP))
    FROM recent
);

SET VARIABLE versions = (
    SELECT coalesce(list(version_id), []) FROM store.folded ANTI JOIN fresh USING (version_id)
    WHERE until_at >= getvariable('since')
);
INSERT INTO recent
SELECT * EXCLUDE (extra, time_source) FROM store.results_of(getvariable('versions'))
WHERE measured_at >= getvariable('since');

DELETE FROM store.failures WHERE measured_at >= getvariable('since');
INSERT INTO store.failures BY NAME
SELECT model, device, runtime, variant, metric, measured_at, failure, version_id, line FROM recent WHERE value IS NULL
QUALIFY row_number() OVER (
    PARTITION BY model, device, runtime, variant, metric, measured_at ORDER BY seq, source, path, line) = 1;

-- Within one path, a version that changed or dropped rows corrects what the earlier ones said of the same time.
CREATE OR REPLACE TEMP TABLE per_file AS
WITH editions AS (
    SELECT version_id, sum((NOT adds_only)::INTEGER) OVER (PARTITION BY source, path ORDER BY seq) AS edition
    FROM store.folded JOIN store.timeline USING (version_id)
)
SELECT series_id, measured_at, source, path, kind, model, device, runtime, variant, metric, unit,
       bool_or(higher_is_better) AS higher_is_better, median(value) AS value, count(*) AS results,
       arg_min(version_id, seq) AS version_id, min(seq) AS seq, min(line) AS line,
       max(runtime_version) AS runtime_version, max(host) AS host
FROM recent JOIN editions USING (version_id)
WHERE value IS NOT NULL
GROUP BY series_id, measured_at, source, path, kind, model, device, runtime, variant, metric, unit, edition
QUALIFY edition = max(edition) OVER (PARTITION BY series_id, measured_at, source, path);

-- Files that agree on a value are copies of one result.
CREATE OR REPLACE TEMP TABLE new_points AS
SELECT series_id, measured_at, median(value) OVER point AS value, sum(results) OVER point AS results,
       version_id, line, runtime_version, host
FROM (
    FROM per_file
    QUALIFY row_number() OVER (PARTITION BY series_id, measured_at, value ORDER BY seq, source, path) = 1
)
WINDOW point AS (PARTITION BY series_id, measured_at)
QUALIFY row_number() OVER (point ORDER BY seq, source, path) = 1;

CREATE OR REPLACE TEMP TABLE changed AS
WITH old_points AS (FROM store.points WHERE measured_at >= getvariable('since'))
SELECT DISTINCT series_id, measured_at
FROM ((FROM new_points EXCEPT FROM old_points) UNION ALL (FROM old_points EXCEPT FROM new_points));

CREATE OR REPLACE TEMP TABLE replaced AS
FROM store.points SEMI JOIN changed USING (series_id, measured_at) WHERE measured_at >= getvariable('since');

DELETE FROM store.points p USING replaced c
WHERE p.series_id = c.series_id AND p.measured_at = c.measured_at
  AND p.measured_at >= getvariable('since');
INSERT INTO store.points BY NAME FROM new_points SEMI JOIN changed USING (series_id, measured_at) ORDER BY measured_at;
INSERT INTO store.stale_series SELECT series_id, min(measured_at) FROM changed GROUP BY series_id;
