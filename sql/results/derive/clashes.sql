-- Finds the series to which files give different values for the same time or night, and the words that tell those files apart.
-- Then it says whether that changes any series.
-- reads: file_values and $since; store.file_words, moved_files and timeline
-- writes: store.clashes and split_series
DELETE FROM store.clashes WHERE measured_at >= $since::TIMESTAMP;
INSERT INTO store.clashes BY NAME
WITH stated AS (
    FROM file_values ANTI JOIN store.moved_files USING (source, path) WHERE is_latest AND NOT is_withdrawn AND NOT is_failure
), disputed AS (
    SELECT series_id, measured_at FROM stated GROUP BY ALL HAVING min(value) <> max(value)
), files AS (
    -- In one lineage and context, a later file corrects an earlier one.
    SELECT series_id, store.benchmark_of(v) AS benchmark, variant, measured_at, undated, dated, context, words,
           arg_max(value, seq) AS value, bool_or(has_own_time OR t.time_source = 'path') AS is_dated
    FROM (FROM stated SEMI JOIN disputed USING (series_id, measured_at)) v
    JOIN store.file_words USING (version_id) JOIN (SELECT version_id, time_source FROM store.timeline) t USING (version_id)
    GROUP BY ALL
), rivals AS (
    -- The words of a level are needed only among files that the level before does not tell apart.
    SELECT *, count(*) OVER peers AS files
    FROM (SELECT *, unnest([1, 2, 3]) AS level, unnest([[], undated, dated]) AS shared FROM files)
    WINDOW peers AS (PARTITION BY series_id, measured_at, level, shared)
    QUALIFY min(value) OVER peers <> max(value) OVER peers
)
SELECT benchmark, variant, measured_at, word, level = 3 AND bool_and(is_dated) AS may_pass
FROM (SELECT *, unnest(words) AS word FROM rivals) WHERE word.level = level
GROUP BY series_id, benchmark, variant, measured_at, level, shared, word HAVING count(*) < max(files);

-- Devices that run side by side seldom finish in the same second. So the results of one day are compared too, each with
-- the words of all files that state it. A word that all of them have, as that of a file of copies, tells nothing.
INSERT INTO store.clashes BY NAME
WITH stated AS (
    SELECT series_id, measured_at::DATE AS day, measured_at, value, version_id, variant, store.benchmark_of(v) AS benchmark
    FROM file_values v ANTI JOIN store.moved_files USING (source, path) WHERE is_latest AND NOT is_withdrawn AND NOT is_failure
), disputed AS (
    SELECT series_id, day FROM stated GROUP BY ALL
    HAVING min(value) <> max(value) AND min(measured_at) <> max(measured_at) AND min(version_id) <> max(version_id)
), worded AS (
    -- Versions are rivals only within one lineage. Hosts are left out: a pool of them shares the runs of a day.
    SELECT *, if(word.level = 3, dated, []) AS shared
    FROM (SELECT s.*, dated, unnest(words) AS word
          FROM (FROM stated SEMI JOIN disputed USING (series_id, day)) s JOIN store.file_words USING (version_id))
    WHERE word.level = 1 OR (word.level = 3 AND word.place < 3)
), times AS (
    SELECT series_id, day, shared, count(DISTINCT measured_at) AS all_times FROM worded GROUP BY ALL
)
SELECT benchmark, variant, min(measured_at) AS measured_at, word, true AS may_pass
FROM worded JOIN times USING (series_id, day, shared)
-- The number of a repeat and an hour come again every day, and name no device.
WHERE word.level = 3 OR NOT regexp_full_match(
    lower(word.text), '((run|rep|repeat|trial|attempt|round)[-_ ]?\d+|[0-2]\d([-_:h]?[0-5]\d){1,2})(\.[a-z]+)*')
GROUP BY series_id, day, benchmark, variant, shared, word, all_times HAVING count(DISTINCT measured_at) < all_times;

-- Two hosts or versions may meet on the night of an upgrade, which must not hide its own regression in a new series.
CREATE OR REPLACE TEMP TABLE splits_now AS
WITH lasting AS (
    SELECT *, count(DISTINCT measured_at::DATE) OVER (PARTITION BY benchmark, variant, word) >= 3 AS lasts
    FROM store.clashes WHERE may_pass QUALIFY lasts
), met AS (
    -- A name must meet another that lasts: `latest` beside the builds of the day is no device.
    FROM lasting WINDOW night AS (PARTITION BY benchmark, variant, measured_at::DATE, word.level, word.place)
    QUALIFY word.level = 3 OR min(measured_at) OVER night <> max(measured_at) OVER night
), telling AS (
    SELECT benchmark, variant, word FROM store.clashes WHERE NOT may_pass
    UNION
    SELECT benchmark, variant, word FROM met GROUP BY ALL HAVING count(DISTINCT measured_at::DATE) >= 3
)
SELECT benchmark, variant, list(word ORDER BY word) AS words FROM telling GROUP BY ALL;

SET VARIABLE splits_changed = (
    WITH known AS (SELECT benchmark, variant, words FROM store.split_series)
    SELECT EXISTS ((FROM splits_now EXCEPT FROM known) UNION ALL (FROM known EXCEPT FROM splits_now))
);
DELETE FROM store.split_series WHERE getvariable('splits_changed');
INSERT INTO store.split_series BY NAME FROM splits_now WHERE getvariable('splits_changed');
DROP TABLE splits_now;

SELECT getvariable('splits_changed');
