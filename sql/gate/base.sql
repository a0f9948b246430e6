-- Remembers how the base stands, before the change lands on it.
-- reads: series, store.findings and store.files; the temporary table `known_noise`; $min_jump
-- gives: the temporary tables base_series, base_findings and base_files, and the temporary view moves
CREATE TEMP TABLE base_files AS SELECT source, path, sha256, version_id FROM store.files;

CREATE TEMP TABLE base_findings AS
SELECT check_name, key, severity, size, faults, path, subject, message, series_id, accepted
FROM store.findings WHERE closed_run IS NULL;

CREATE TEMP TABLE base_series AS
SELECT s.series_id, name, source, path, version_id, last_value AS before,
       if(k.nights > s.nights, k.nights, s.nights) AS history_nights,
       if(history_nights >= 5, if(k.nights > s.nights, k.noise, s.noise), NULL) AS usual_noise
FROM series s LEFT JOIN known_noise k USING (series_id) WHERE kind = 'benchmark';

SET VARIABLE min_jump = $min_jump;

-- Each series whose newest value differs from the base's. The nightly waits for a second night before it believes a
-- noisy series. A gate cannot wait, so it judges such a series at once, as the nightly does a sparse one.
CREATE TEMP VIEW moves AS
WITH pairs AS (
    SELECT s.*, before, last_value AS after, history_nights, usual_noise,
           ln(1 + coalesce((p.checks ->> '$.series_slower.min_jump')::DOUBLE, getvariable('min_jump'))) AS jump_step
    FROM series s JOIN base_series b USING (series_id) JOIN store.places p ON p.source = s.source AND p.path = s.path
    WHERE last_value <> before AND unit_jump_at IS NULL
), limits AS (
    -- A long and quiet history lets a smaller change count.
    SELECT *, greatest(ln(1 + min_change), 5 * usual_noise,
                       if(judged_as = 'noisy', least(jump_step, if(history_nights >= 10, 10 * usual_noise, NULL)), 0)) AS least_step,
           CASE WHEN before > 0 AND after > 0 THEN abs(ln(after / before))
                ELSE abs(after - before) / greatest(abs(before), abs(after)) END AS step
    FROM pairs
)
SELECT series_id, name, model, variant, metric, device, runtime, source, path, version_id, line, last_at, before, after,
       unit, judged_as, usual_noise, exp(least(least_step, 700)) - 1 AS least_change, step,
       CASE WHEN step <= least_step THEN 'same' WHEN higher_is_better IS NULL THEN 'changed'
            WHEN (after > before) = higher_is_better THEN 'better' ELSE 'worse' END AS effect
FROM limits;
