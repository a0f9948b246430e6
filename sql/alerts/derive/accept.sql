-- Accepts an incident. Where its findings have a baseline, that moves to the data as it stands, and they end. Any other
-- finding stays, out of sight, until it ends by itself or gets worse.
-- Reads: the store's findings, series, series_states and unit_changes; the variable incident_id.
-- Writes: the store's findings, accepted_versions, accepted_levels, stale_series and restated_units; to retire a source,
-- also its sources, files and timeline.
CREATE OR REPLACE TEMP TABLE accepting AS
FROM store.findings WHERE incident_id = getvariable('incident_id') AND closed_run IS NULL;

INSERT INTO store.accepted_versions
SELECT DISTINCT version_id, baseline FROM accepting WHERE version_id IS NOT NULL AND baseline NOT IN ('series', 'unit');

-- A profile is also a series, and its new level is accepted with it.
CREATE OR REPLACE TEMP TABLE levels AS
SELECT series_id, last_at FROM store.series_states
WHERE series_id IN (SELECT series_id FROM accepting WHERE baseline = 'series')
   OR last_version_id IN (SELECT version_id FROM accepting WHERE baseline = 'profile');
INSERT INTO store.accepted_levels FROM levels;
INSERT INTO store.stale_series FROM levels;

-- Accepting a change of unit hands the detector the points that were kept from it, as the new level.
CREATE OR REPLACE TEMP TABLE units AS
FROM store.unit_changes JOIN store.series USING (series_id)
WHERE series_id IN (SELECT series_id FROM accepting WHERE baseline = 'unit');
INSERT INTO store.accepted_levels SELECT series_id, newest_at FROM units WHERE is_withheld;
INSERT INTO store.stale_series SELECT series_id, from_at FROM units WHERE is_withheld;
INSERT INTO store.accepted_versions SELECT newest_version_id, kind FROM units WHERE kind = 'profile';
DELETE FROM store.restated_units WHERE series_id IN (SELECT series_id FROM units);

-- A source that is retired keeps its history, and its files no longer stand.
CREATE OR REPLACE TEMP TABLE retired AS SELECT source FROM accepting WHERE baseline = 'source';
INSERT INTO store.accepted_versions SELECT version_id, 'presence' FROM store.versions WHERE source IN (FROM retired);
UPDATE store.timeline SET is_current = false, is_present = false WHERE source IN (FROM retired);
DELETE FROM store.files WHERE source IN (FROM retired);
DELETE FROM store.sources WHERE source IN (FROM retired);

UPDATE store.findings
SET accepted = true, told_size = size, told_severity = severity, told_faults = faults,
    closed_run = if(baseline IS NULL, NULL, (SELECT max(run_id) FROM store.runs))
WHERE incident_id = getvariable('incident_id') AND closed_run IS NULL;

DROP TABLE accepting; DROP TABLE levels; DROP TABLE units; DROP TABLE retired;
