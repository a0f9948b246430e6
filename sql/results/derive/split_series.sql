-- Gives the files of each series in store.split_series a series of their own, and records the failures.
-- reads: file_values and $since; store.file_words and timeline
-- writes: file_values; store.split_series and failures
CREATE OR REPLACE TEMP VIEW split_values AS
SELECT v.rowid AS row_id, v.*, w.words, s AS split
FROM file_values v
JOIN store.split_series s ON s.benchmark = store.benchmark_of(v) AND s.variant IS NOT DISTINCT FROM v.variant
JOIN store.file_words w USING (version_id);

-- The series was right for as long as it had one file, so the file that came before all others keeps its id.
UPDATE store.split_series s SET first_label = firsts.label
FROM (
    WITH labels AS (
        SELECT split.benchmark, variant, store.file_label(words, split.words) AS label,
               (min(run_id), min(measured_at)::DATE) AS arrival
        FROM split_values JOIN (SELECT version_id, run_id FROM store.timeline) USING (version_id)
        WHERE $since::TIMESTAMP = '-infinity' GROUP BY ALL
    )
    SELECT benchmark, variant, if(count(*) = 1, min(label), NULL) AS label
    FROM (FROM labels QUALIFY rank() OVER (PARTITION BY benchmark, variant ORDER BY arrival) = 1) GROUP BY ALL
) firsts
WHERE firsts.benchmark = s.benchmark AND firsts.variant IS NOT DISTINCT FROM s.variant;

UPDATE file_values v SET variant = new.variant, series_id = store.series_id(new)
FROM (SELECT * REPLACE (store.with_file_label(variant, words, split) AS variant) FROM split_values) new
WHERE new.row_id = v.rowid;
DROP VIEW split_values;

DELETE FROM store.failures WHERE measured_at >= $since::TIMESTAMP;
INSERT INTO store.failures BY NAME
SELECT model, device, runtime, variant, metric, measured_at, failure, version_id, line
FROM file_values WHERE is_failure AND NOT is_withdrawn
WINDOW same AS (PARTITION BY model, device, runtime, variant, metric, measured_at)
QUALIFY bool_or(is_latest) OVER same AND row_number() OVER (same ORDER BY seq, source, path, line) = 1;
DELETE FROM file_values WHERE is_failure;
