-- Brings store.findings and store.check_results in line with what the checks have just examined.
-- Reads, and drops: `ran`, with a row for each of those checks and its variants, and `examined`, with their rows.
-- Reads: the store's files, timeline, places, sources, unread_lineages and unread_sources; the variable run_id.
-- Writes: store.findings, store.check_results, store.uncompared.
CREATE OR REPLACE TEMP TABLE located AS
WITH by_path AS (
    SELECT e.* REPLACE (coalesce(e.version_id, f.version_id) AS version_id, coalesce(e.source, f.source) AS source)
    FROM examined e
    LEFT JOIN store.files f
        ON f.path = if(e.version_id IS NULL, e.path, NULL) AND f.source = coalesce(e.source, f.source)
), retired_versions AS (
    -- Those of a source that was retired, unless the same file stands in another, as it does after a rename.
    SELECT version_id FROM store.timeline t ANTI JOIN store.sources USING (source)
    WHERE NOT EXISTS (FROM store.timeline other WHERE other.is_current AND other.sha256 = t.sha256)
)
SELECT e.* REPLACE (coalesce(e.source, v.source) AS source, coalesce(e.path, v.path) AS path), v.lineage,
       -- What has no earlier version sets its baseline in the run that first sees it, and equals that from then on.
       coalesce(e.failed IS NULL AND e.is_baseline, false) AS is_own_baseline,
       is_own_baseline AND v.run_id > (SELECT coalesce(max(run_id), 0) FROM store.runs WHERE finished_at IS NOT NULL)
           AS is_first_sight
FROM by_path e
ANTI JOIN retired_versions USING (version_id)
LEFT JOIN store.timeline v USING (version_id)
LEFT JOIN store.places p ON p.source = v.source AND p.path = v.path
LEFT JOIN (SELECT check_name, variant, unnest(places) AS checks FROM ran) own
    ON own.check_name = e.check_name AND own.checks = p.checks
WHERE e.variant = coalesce(own.variant, 0);

-- A finding keeps its key as long as it is about the same thing: a series, a lineage, or else a path.
CREATE OR REPLACE TEMP TABLE doubtful AS
SELECT e.* EXCLUDE (lineage, variant, stands_for, is_baseline, is_own_baseline, is_first_sight) REPLACE (
           concat_ws(' ', coalesce(e.series_id, e.source || '/' || if(r.baseline IS NULL, e.path, e.lineage)),
                     coalesce(e.key, e.subject)) AS key,
           coalesce(e.subject, '') AS subject, coalesce(e.message, r.title) AS message,
           coalesce(r.forced_severity, if(e.severity IN ('error', 'warning', 'note'), e.severity, NULL), r.severity)
               AS severity,
           [md5(fault)[:12] FOR fault IN coalesce(e.faults, e.details ->> '$.changes[*]')] AS faults,
           coalesce(e.cause, concat_ws(' ', e.check_name, coalesce(e.source || '/' || e.lineage, e.path, e.source)))
               AS cause),
       r.category, r.baseline
FROM located e JOIN ran r USING (check_name, variant)
WHERE e.failed OR (e.failed IS NULL AND e.check_name IN (SELECT check_name FROM store.findings WHERE closed_run IS NULL));

CREATE OR REPLACE TEMP TABLE failing AS
SELECT * EXCLUDE (failed) FROM doubtful WHERE failed
QUALIFY row_number() OVER (
    PARTITION BY check_name, key ORDER BY store.gravity(severity) DESC, size DESC, line, message) = 1;

-- "Could not tell" resolves nothing. A finding with another cause, or an accepted one that got worse, starts anew.
UPDATE store.findings f SET closed_run = getvariable('run_id')
WHERE closed_run IS NULL AND check_name IN (SELECT check_name FROM ran WHERE error IS NULL)
  AND NOT EXISTS (
      FROM failing n
      WHERE n.check_name = f.check_name AND n.key = f.key AND n.cause = f.cause
        AND (n.severity = 'note') = (f.severity = 'note')
        AND NOT (f.accepted AND (store.is_worse(n.size, n.severity, f.told_size, f.told_severity)
                                 OR store.has_new_fault(n.faults, f.told_faults))))
  -- Nor does a file that could not be read this time.
  AND NOT EXISTS (
      FROM problems p
      WHERE p.code IN ('unreadable', 'being_written', 'worker_died', 'reader_crashed')
        AND p.source = f.source AND p.path = f.path AND f.check_name IN (SELECT check_name FROM ran WHERE NOT retired))
  AND (severity = 'note' OR (check_name, key) NOT IN (SELECT (check_name, key) FROM doubtful WHERE failed IS NULL));

MERGE INTO store.findings f USING failing n
ON f.closed_run IS NULL AND f.check_name = n.check_name AND f.key = n.key
WHEN MATCHED THEN UPDATE SET
    severity = n.severity, source = n.source, path = n.path, line = n.line, subject = n.subject, message = n.message,
    details = n.details, title = n.title, since = n.since, size = n.size, version_id = n.version_id,
    faults = n.faults, told_faults = coalesce(f.told_faults, n.faults), told_size = coalesce(f.told_size, n.size)
WHEN NOT MATCHED THEN INSERT (
    check_name, key, category, severity, source, path, line, subject, message, details, cause, title, since, size,
    told_size, told_severity, version_id, series_id, baseline, accepted, first_run, faults, told_faults
) VALUES (
    n.check_name, n.key, n.category, n.severity, n.source, n.path, n.line, n.subject, n.message, n.details, n.cause,
    n.title, n.since, n.size, n.size, n.severity, n.version_id, n.series_id, n.baseline, false, getvariable('run_id'),
    n.faults, n.faults
);

CREATE OR REPLACE TEMP TABLE all_subjects AS
WITH unread AS MATERIALIZED (
    FROM store.unread_lineages
), seen_subjects AS (
    -- A verdict on old rows stands, but what this run could not read does not count as compared.
    SELECT e.check_name, r.compares, e.source, e.path, e.subject, e.series_id, e.failed, e.is_first_sight,
           coalesce(e.stands_for, 1) AS n,
           coalesce(if(e.version_id IS NULL, NULL, s.reason), if(r.compares IS NULL, NULL, l.reason),
                    if(e.failed IS NULL AND NOT e.is_own_baseline, coalesce(e.message, 'could not tell'), NULL)) AS reason
    FROM located e
    JOIN ran r USING (check_name, variant)
    LEFT JOIN store.unread_sources s USING (source)
    LEFT JOIN unread l USING (source, lineage)
), missed_subjects AS (
    -- A file that never gave rows is unknown to the check that should have compared it.
    SELECT r.check_name, r.compares, l.source, l.lineage AS path, 1 AS n, l.reason
    FROM unread l
    JOIN ran r ON r.kind = l.kind AND r.compares IS NOT NULL AND r.variant = 0
    ANTI JOIN located e ON e.check_name = r.check_name AND e.source = l.source AND e.lineage = l.lineage
    WHERE l.is_new
)
FROM seen_subjects UNION ALL BY NAME FROM missed_subjects;

DELETE FROM store.uncompared WHERE check_name IN (SELECT check_name FROM ran);
INSERT INTO store.uncompared BY NAME
SELECT check_name, source, path, subject, series_id, reason
FROM all_subjects WHERE compares IS NOT NULL AND (reason IS NOT NULL OR is_first_sight);

DELETE FROM store.check_results WHERE check_name IN (SELECT check_name FROM ran);
INSERT INTO store.check_results BY NAME
WITH counts AS (
    SELECT check_name, sum(n) AS subjects, sum(n) FILTER (failed) AS failed, sum(n) FILTER (reason IS NULL) AS compared,
           sum(n) FILTER (is_first_sight AND reason IS NULL) AS first_sights
    FROM all_subjects GROUP BY check_name
), reasons AS (
    SELECT check_name, list({reason: reason, subjects: subjects} ORDER BY subjects DESC, reason) AS not_compared
    FROM (SELECT check_name, reason, sum(n) AS subjects FROM all_subjects WHERE reason IS NOT NULL GROUP BY ALL)
    GROUP BY check_name
)
SELECT check_name, category, title, advice, compares, coalesce(subjects, 0) AS subjects,
       coalesce(compared, 0) AS compared, coalesce(failed, 0) AS failed, coalesce(not_compared, []) AS not_compared,
       coalesce(first_sights, 0) AS first_sights, error, getvariable('run_id') AS run_id, inputs
FROM ran LEFT JOIN counts USING (check_name) LEFT JOIN reasons USING (check_name)
WHERE variant = 0 AND NOT retired;

DROP TABLE ran; DROP TABLE examined; DROP TABLE located; DROP TABLE doubtful; DROP TABLE failing; DROP TABLE all_subjects;
