-- One row per finding, standing or past.
CREATE VIEW history.findings AS
SELECT check_name, category, severity, source, path, line, subject, message, incident_id, cause, since, size,
       details::JSON AS details, series_id, version_id, first_run, closed_run, accepted
FROM store.findings;

-- One row per finding that stands now.
CREATE VIEW findings AS
SELECT * EXCLUDE (closed_run, accepted) FROM history.findings WHERE closed_run IS NULL AND NOT accepted;

-- Orders severities.
CREATE MACRO store.gravity(severity) AS list_position(['note', 'warning', 'error'], severity);

-- A finding is news again when it grew by a tenth since it last was, or became graver.
CREATE MACRO store.is_worse(size, severity, told_size, told_severity) AS
coalesce(size > told_size * 1.1, false) OR store.gravity(severity) > store.gravity(told_severity);

-- A finding is also news again when something else is wrong than when it last was.
CREATE MACRO store.has_new_fault(faults, told_faults) AS coalesce(NOT list_has_all(told_faults, faults), false);
