-- Puts a finding that came back into the incident that it was in, so that one that comes and goes is not news each time.
-- Reads: store.findings, store.incidents, store.runs, store.timeline; the variables run_id, as_of and flapping.
-- Writes: store.findings, store.incidents, store.incident_events.
CREATE OR REPLACE TEMP TABLE returned AS
WITH described AS (
    SELECT f.*, t.lineage FROM store.findings f LEFT JOIN store.timeline t USING (version_id) WHERE severity <> 'note'
), newcomers AS (
    FROM described WHERE closed_run IS NULL AND incident_id IS NULL
), members AS (
    SELECT f.*, i.state, r.as_of AS ended_at
    FROM described f JOIN store.incidents i USING (incident_id) LEFT JOIN store.runs r ON r.run_id = f.closed_run
    WHERE NOT f.accepted AND (i.closed_at IS NULL OR i.settles_at > getvariable('as_of'))
), same_finding AS (
    SELECT n.check_name, n.key, m.incident_id, m.first_run, m.told_size, m.told_severity, m.told_faults
    FROM newcomers n JOIN members m USING (check_name, cause, key)
    WHERE (m.state = 'muted' OR m.ended_at >= getvariable('as_of') - getvariable('flapping'))
      -- With another onset it is another event.
      AND n.since IS NOT DISTINCT FROM m.since
), next_dated_file AS (
    -- A mute also holds for the same subject in the next file of a dated lineage.
    SELECT n.check_name, n.key, m.incident_id, m.first_run, n.told_size, m.told_severity, n.told_faults
    FROM newcomers n JOIN members m USING (check_name, cause, source, lineage, subject)
    WHERE m.state = 'muted' AND n.path <> m.path AND n.series_id IS NULL
)
FROM (FROM same_finding UNION ALL FROM next_dated_file)
QUALIFY row_number() OVER (PARTITION BY check_name, key ORDER BY first_run DESC) = 1;

UPDATE store.findings f
SET incident_id = r.incident_id, told_size = r.told_size, told_severity = r.told_severity, told_faults = r.told_faults
FROM returned r WHERE f.closed_run IS NULL AND f.check_name = r.check_name AND f.key = r.key;

-- Nobody was told that these had ended, so their return is no news.
INSERT INTO store.incident_events BY NAME
SELECT (SELECT max(event_id) FROM store.incident_events) + row_number() OVER (ORDER BY incident_id) AS event_id,
       incident_id, 'reopened' AS event, getvariable('as_of') AS happened_at, getvariable('run_id') AS run_id, false AS untold
FROM store.incidents SEMI JOIN returned USING (incident_id) WHERE closed_at IS NOT NULL;

UPDATE store.incidents SET state = 'open', closed_at = NULL, settles_at = NULL
WHERE closed_at IS NOT NULL AND incident_id IN (SELECT incident_id FROM returned);

-- These have stayed away for long enough, so their end is told now.
UPDATE store.incident_events SET untold = true
WHERE event_id IN (
    SELECT max(event_id) FROM store.incident_events JOIN store.incidents USING (incident_id)
    WHERE settles_at <= getvariable('as_of') GROUP BY incident_id);
UPDATE store.incidents SET settles_at = NULL WHERE settles_at <= getvariable('as_of');

DROP TABLE returned;
