-- Moves incidents on after the checks have run.
-- Reads, and drops: `assigned`, which gives the incident for each new cause and night.
-- Reads: the store's findings, check_results, finding_owners, sources, runs and timeline; the variables run_id, as_of,
-- quietly_growing and flapping.
-- Writes: store.incidents, store.incident_events, and in store.findings the incident and what was told.
CREATE OR REPLACE TEMP TABLE joining AS
SELECT f.check_name, f.key, a.incident_id
FROM store.findings f
JOIN assigned a ON a.cause = f.cause AND a.onset IS NOT DISTINCT FROM date_trunc('day', f.since)
WHERE f.closed_run IS NULL AND f.incident_id IS NULL AND f.severity <> 'note';

UPDATE store.findings f SET incident_id = j.incident_id
FROM joining j WHERE f.closed_run IS NULL AND f.check_name = j.check_name AND f.key = j.key;

CREATE OR REPLACE TEMP TABLE standing AS
WITH members AS (
    SELECT f.*, o.owners, j.key IS NOT NULL AS joins,
           count(*) OVER (PARTITION BY f.incident_id, f.check_name) AS siblings,
           -- No run had finished on its source before this one.
           s.first_run IS NOT NULL AND NOT EXISTS (
               FROM store.runs r WHERE r.run_id >= s.first_run AND r.run_id < getvariable('run_id')
                                   AND r.finished_at IS NOT NULL) AS first_sight
    FROM store.findings f
    LEFT JOIN joining j USING (check_name, key)
    LEFT JOIN store.finding_owners o USING (check_name, key)
    LEFT JOIN store.sources s USING (source)
    WHERE f.closed_run IS NULL AND NOT f.accepted AND f.incident_id IS NOT NULL
), grouped AS (
    SELECT incident_id, count(*) AS findings,
           -- Many files with the same fault: the title of one of them would not do.
           count(DISTINCT cause) FILTER (series_id IS NULL) > 1 AS is_crowd,
           count(DISTINCT path) AS paths, bool_and(first_sight) AS inventory,
           list_sort(list_distinct(flatten(list(coalesce(owners, []))))) AS owners,
           arg_max(severity, store.gravity(severity)) AS severity,
           -- A further step of a series is more of the same, which a mute covers.
           bool_or((store.has_new_fault(faults, told_faults) AND series_id IS NULL)
                   OR store.gravity(severity) > store.gravity(told_severity)) AS has_new_fault,
           bool_or(store.is_worse(size, severity, told_size, told_severity) OR store.has_new_fault(faults, told_faults)
                   OR (joins AND NOT list_contains(getvariable('quietly_growing'), check_name))) AS is_worse,
           first(members ORDER BY store.gravity(severity) DESC, category <> 'regression', check_name = 'profile_slower',
                                  siblings DESC, size DESC, check_name, key) AS main
    FROM members GROUP BY incident_id
)
SELECT g.* EXCLUDE (main, paths, is_crowd), main.category, main.check_name, main.cause,
       replace(replace(replace(
           coalesce(if(is_crowd AND paths > 1, NULL, main.title),
                    c.title || CASE WHEN paths > 1 THEN format(' ({:,} files)', paths)
                                    WHEN paths = 1 THEN ': {path}' ELSE '' END),
           '{n}', format('{:,}', main.siblings)), '{s}', if(main.siblings = 1, '', 's')), '{path}', coalesce(main.path, '')) AS title
FROM grouped g JOIN store.check_results c ON c.check_name = g.main.check_name;

CREATE OR REPLACE TEMP TABLE news AS
WITH relapses AS (
    -- Incidents that were told to have come back soon after they were resolved.
    SELECT DISTINCT later.incident_id
    FROM store.findings later
    JOIN store.findings earlier USING (check_name, key, cause)
    JOIN store.incidents l ON l.incident_id = later.incident_id
    JOIN store.incidents e ON e.incident_id = earlier.incident_id
    WHERE later.closed_run = getvariable('run_id') AND e.state = 'resolved'
      AND e.closed_at >= l.opened_at - getvariable('flapping')
      AND l.incident_id NOT IN (SELECT incident_id FROM store.incident_events WHERE untold)
), deletions AS (
    SELECT DISTINCT incident_id
    FROM store.findings f JOIN store.timeline v USING (version_id)
    WHERE f.closed_run = getvariable('run_id') AND f.incident_id IS NOT NULL AND f.series_id IS NULL
      AND f.check_name <> 'file_vanished'
      AND NOT EXISTS (FROM store.timeline t WHERE t.is_current AND t.source = v.source AND t.lineage = v.lineage)
)
SELECT coalesce(i.incident_id, s.incident_id) AS incident_id,
       CASE WHEN i.incident_id IS NULL THEN 'opened'
            WHEN s.incident_id IS NULL THEN 'resolved'
            WHEN s.has_new_fault THEN 'worsened'
            WHEN s.is_worse AND (i.state <> 'muted' OR i.quiet_until <= getvariable('as_of')) THEN 'worsened'
            WHEN i.quiet_until <= getvariable('as_of') THEN 'reopened' END AS event,
       event = 'resolved' AND d.incident_id IS NOT NULL AS is_deletion,
       event = 'resolved' AND r.incident_id IS NOT NULL AND NOT is_deletion AS is_flapping,
       -- It is no news that a muted incident ended, or a missed run's, or one whose findings go on under another cause.
       event <> 'resolved' OR (NOT is_flapping AND i.state <> 'muted' AND i.check_name <> 'run_missed' AND i.incident_id NOT IN (
           SELECT old.incident_id FROM store.findings old JOIN joining USING (check_name, key)
           WHERE old.closed_run = getvariable('run_id') AND old.incident_id IS NOT NULL)) AS untold
FROM (FROM store.incidents WHERE closed_at IS NULL) i FULL JOIN standing s USING (incident_id)
LEFT JOIN deletions d ON d.incident_id = i.incident_id
LEFT JOIN relapses r ON r.incident_id = i.incident_id
WHERE event IS NOT NULL;

UPDATE store.incidents i
SET title = s.title, category = s.category, severity = s.severity, check_name = s.check_name, findings = s.findings,
    owners = s.owners
FROM standing s WHERE s.incident_id = i.incident_id;

UPDATE store.incidents i
SET state = if(n.event = 'resolved', 'resolved', 'open'), quiet_until = NULL,
    closed_at = if(n.event = 'resolved', getvariable('as_of'), NULL),
    settles_at = if(n.is_flapping, getvariable('as_of') + getvariable('flapping'), NULL),
    title = if(n.is_deletion, i.title || ' (the file is gone, not repaired)', i.title)
FROM news n WHERE n.incident_id = i.incident_id;

INSERT INTO store.incidents BY NAME
SELECT s.* EXCLUDE (is_worse, has_new_fault), 'open' AS state, getvariable('run_id') AS opened_run, getvariable('as_of') AS opened_at,
       coalesce((SELECT arg_min_null(onset, rank) FROM assigned a WHERE a.incident_id = s.incident_id),
                (SELECT mode(date_trunc('day', since) ORDER BY since) FROM store.findings f
                 WHERE f.incident_id = s.incident_id)) AS since
FROM standing s JOIN news n USING (incident_id) WHERE n.event = 'opened';

UPDATE store.findings SET told_size = size, told_severity = severity, told_faults = faults
WHERE closed_run IS NULL AND incident_id IN (SELECT incident_id FROM news);

INSERT INTO store.incident_events BY NAME
SELECT (SELECT coalesce(max(event_id), 0) FROM store.incident_events) + row_number() OVER (ORDER BY incident_id) AS event_id,
       incident_id, event, getvariable('as_of') AS happened_at, getvariable('run_id') AS run_id, untold
FROM news;

DROP TABLE assigned; DROP TABLE joining; DROP TABLE standing; DROP TABLE news;
