-- Numbers the versions of each lineage: by the date and version in the path, then in the order in which they appeared.
-- That order never depends on a clock.
-- reads: store.versions, contents, places, files, runs, profile_rows and parts; $horizon, after which a date is in the future
-- writes: store.timeline
DELETE FROM store.timeline;

INSERT INTO store.timeline BY NAME
WITH ranked AS (
    -- A later run sees a later state. Only a backfill finds older commits, which go before the newer ones already seen.
    SELECT *, if(commit IS NOT NULL AND run_id IN (SELECT run_id FROM store.runs WHERE command = 'backfill'),
                 min(run_id) OVER (PARTITION BY source, path, commit IS NULL ORDER BY seen_order DESC),
                 run_id) AS ranked_run
    FROM store.versions
), recorded_times AS (
    SELECT content_id, measured_at FROM store.profile_rows JOIN store.parts USING (part_id)
), placed AS (
    SELECT v.version_id, v.source, v.path, v.commit, v.run_id, v.sha256, v.size, (v.ranked_run, v.seen_order) AS arrival,
           coalesce(r.measured_at, p.dated_at, v.seen_at) AS version_at,
           CASE WHEN r.measured_at IS NOT NULL THEN 'record' WHEN p.dated_at IS NOT NULL THEN 'path'
                WHEN v.commit IS NOT NULL THEN 'commit' ELSE 'run' END AS time_source,
           -- A path with a date in the future goes just before the day on which it came.
           if(p.dated_at > $horizon, v.seen_at::DATE - INTERVAL 1 SECOND, p.dated_at) AS ranked_date,
           coalesce(f.version_id = v.version_id, false) AS is_current, f.path IS NOT NULL AS is_present,
           c.status = 'ok' OR (c.status = 'partial' AND c.kind <> 'profile') AS is_usable,
           c.content_id, c.kind, c.format, c.status, c.reader_version, c.comparable_since,
           p.lineage, p.dated_at, p.version, p.version_key, p.model, p.device, p.runtime, p.runtime_version, p.host, p.labels
    FROM ranked v
    JOIN store.contents c USING (content_id)
    JOIN store.places p USING (source, path)
    LEFT JOIN store.files f USING (source, path)
    LEFT JOIN recorded_times r USING (content_id)
), current_last AS (
    -- The current file at a path is always its last version, also after a forced push.
    SELECT * REPLACE (if(is_current, max(arrival) OVER (PARTITION BY source, path), arrival) AS arrival) FROM placed
)
SELECT * EXCLUDE (ranked_date, dated_at, version_key, arrival),
       row_number() OVER (PARTITION BY source, lineage ORDER BY ranked_date, dated_at, version_key, arrival, path, is_current) AS seq
FROM current_last;
