-- Works out which rows each new version of a results file brings, and from which day on the points must be made again.
-- That is the oldest day that a new version speaks of, so a usual night touches one night.
-- reads: store.timeline, versions, runs, contents, field_rows, parts, part_counts, result_parts, measurement_rows and
--   stated_results(); $horizon, after which a date is in the future; $most_rows, the size of a slice
-- writes: store.folded, carried_rows and misdated_results
-- gives: the temporary tables new_versions, later_days, new_rows and first_changed_day; the caller drops them
CREATE OR REPLACE TEMP TABLE usable_versions AS
WITH text_tables AS (
    -- JSON that parses is whole, but a row of a table that stops inside a number still looks like a row.
    SELECT content_id FROM store.field_rows JOIN store.parts USING (part_id) WHERE name = '(layout)' AND type = 'table'
), versions AS (
    SELECT t.*, if(content_id IN (FROM text_tables), c.open_line, NULL) AS open_line
    FROM store.timeline t JOIN store.contents c USING (content_id) WHERE t.kind IN ('benchmark', 'profile') AND is_usable
), with_held_lines AS (
    -- A last line without a line end is half written if the file used to have one.
    SELECT *, if(bool_or(open_line IS NULL) OVER (PARTITION BY source, path ORDER BY seq ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING),
                 open_line, NULL) AS held_line
    FROM versions
)
SELECT version_id, content_id, held_line, lag(content_id) OVER at_path AS previous_id,
       lag(held_line) OVER at_path AS previous_held_line,
       -- Undated releases that came together are a point each, in their order.
       version_at + to_microseconds(if(kind = 'benchmark' AND time_source IN ('run', 'commit'), dense_rank() OVER (
           PARTITION BY source, lineage, version_at ORDER BY version_key) - 1, 0)) AS version_at
FROM with_held_lines JOIN (SELECT source, path, version_key FROM store.places) USING (source, path)
WINDOW at_path AS (PARTITION BY source, path ORDER BY seq);

CREATE OR REPLACE TEMP TABLE new_versions AS
WITH up_to_date AS (
    FROM store.folded WHERE version_id NOT IN (SELECT version_id FROM store.misdated_results WHERE stated_at <= $horizon)
), compared_before AS (
    SELECT version_id FROM store.folded WHERE previous_id IS NOT NULL
)
SELECT v.*, version_id NOT IN (FROM compared_before) AS is_first_comparison,
       previous_id IS NOT NULL AND previous_held_line IS NULL AND NOT EXISTS (
           SELECT part_id FROM store.result_parts WHERE content_id = v.previous_id
           EXCEPT SELECT part_id FROM store.result_parts WHERE content_id = v.content_id
       ) AS grew
FROM usable_versions v
ANTI JOIN up_to_date f ON f.version_id = v.version_id AND f.content_id = v.content_id AND f.version_at = v.version_at
                      AND f.previous_id IS NOT DISTINCT FROM v.previous_id AND f.held_line IS NOT DISTINCT FROM v.held_line;

-- A long history is taken in slices of whole days, as nightly runs would have taken it, so that memory does not grow with it.
-- Versions that are taken again stay together, since a series that gets a new id is recognised by its newest one.
-- So do all, if one is dated in the future: what becomes of it depends on those that came with it.
CREATE OR REPLACE TEMP TABLE later_days AS
WITH new_parts AS (
    SELECT part_id, row_count, min(version_at)::DATE AS day
    FROM new_versions JOIN store.parts USING (content_id) JOIN store.part_counts USING (part_id)
    WHERE table_name = 'measurement_rows' AND NOT EXISTS (FROM store.folded SEMI JOIN new_versions USING (version_id))
      AND NOT EXISTS (FROM new_versions WHERE version_at > $horizon)
    GROUP BY ALL
)
SELECT day FROM new_parts GROUP BY day QUALIFY sum(sum(row_count)) OVER (ORDER BY day) > $most_rows AND day > min(day) OVER ();
DELETE FROM new_versions WHERE version_at >= (SELECT min(day) FROM later_days);

-- A version that was read again, or got another time or predecessor, can have lost rows of any time.
CREATE OR REPLACE TEMP TABLE outdated_versions AS
SELECT version_id FROM store.folded
WHERE version_id IN (SELECT version_id FROM new_versions) OR version_id NOT IN (SELECT version_id FROM usable_versions);
DELETE FROM store.folded WHERE version_id IN (FROM outdated_versions);
DELETE FROM store.carried_rows WHERE version_id NOT IN (SELECT version_id FROM store.folded);
DELETE FROM store.misdated_results WHERE version_id NOT IN (SELECT version_id FROM store.folded);
DELETE FROM store.column_labels WHERE version_id NOT IN (SELECT version_id FROM store.folded);

-- A file that was written anew with rows added keeps its old rows under their old version, and so their old time.
CREATE OR REPLACE TEMP TABLE rewritten_rows AS
WITH sides AS (
    SELECT version_id, unnest([previous_id, content_id]) AS content_id, unnest([false, true]) AS is_new,
           unnest([previous_held_line, held_line]) AS held_line
    FROM new_versions WHERE previous_id IS NOT NULL AND NOT grew
)
SELECT version_id, store.row_hash(r) AS row_hash, count(*) FILTER (NOT is_new) AS old_copies,
       coalesce(list(r.line ORDER BY r.line) FILTER (is_new), []) AS new_lines
FROM sides JOIN store.result_parts USING (content_id) JOIN store.measurement_rows r USING (part_id)
WHERE is_borrowed OR (r.line = held_line) IS NOT true
GROUP BY ALL;

INSERT INTO store.folded BY NAME
SELECT version_id, content_id, previous_id, version_at, held_line, grew, grew OR version_id IN (
           SELECT version_id FROM rewritten_rows GROUP BY version_id HAVING bool_and(len(new_lines) >= old_copies)) AS adds_only
FROM new_versions;

INSERT INTO store.carried_rows
SELECT version_id, unnest(new_lines[:old_copies]), row_hash
FROM rewritten_rows JOIN store.folded USING (version_id) WHERE adds_only AND old_copies > 0;

SET VARIABLE versions = (SELECT coalesce(list(version_id), []) FROM new_versions);
CREATE OR REPLACE TEMP TABLE new_rows AS
SELECT * EXCLUDE (extra, outer_variant, own_variant, family) FROM store.stated_results(getvariable('versions'));

-- A result from the future would stay the newest and hide all others. If it came with well-dated results of its series,
-- it is left out. If not, it is that series' news, and takes the time at which it came.
INSERT INTO store.misdated_results BY NAME
WITH flagged AS (
    SELECT version_id, store.series_id(r) AS series_id, line, measured_at,
           measured_at > $horizon AND time_source IN ('record', 'path') AS is_ahead
    FROM new_rows r WHERE model IN (SELECT model FROM new_rows WHERE measured_at > $horizon)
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

UPDATE new_rows r SET measured_at = m.taken_at FROM store.misdated_results m
WHERE m.version_id = r.version_id AND m.stated_at = r.measured_at AND m.series_id = store.series_id(r);

UPDATE store.folded f SET from_at = r.from_at, until_at = r.until_at
FROM (SELECT version_id, min(measured_at) AS from_at, max(measured_at) AS until_at FROM new_rows GROUP BY ALL) r
WHERE r.version_id = f.version_id;

CREATE OR REPLACE TEMP TABLE first_changed_day AS
SELECT if(EXISTS (FROM outdated_versions) OR NOT EXISTS (FROM store.folded ANTI JOIN new_versions USING (version_id)),
          '-infinity'::TIMESTAMP, coalesce(min(measured_at)::DATE::TIMESTAMP, 'infinity'::TIMESTAMP)) AS since
FROM new_rows;

DROP TABLE usable_versions;
DROP TABLE outdated_versions;
DROP TABLE rewritten_rows;
RESET VARIABLE versions;
