-- Finds the series to which files give different values for the same time, and the words that tell those files apart.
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

-- Two hosts or versions may meet on the night of an upgrade, which must not hide its own regression in a new series.
CREATE OR REPLACE TEMP TABLE splits_now AS
WITH telling AS (
    SELECT benchmark, variant, word FROM store.clashes
    GROUP BY ALL HAVING NOT bool_and(may_pass) OR count(DISTINCT measured_at::DATE) >= 3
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
