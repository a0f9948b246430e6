-- Every finding, standing or past.
CREATE TABLE store.findings (
    check_name VARCHAR NOT NULL,  -- The check or suite that found it.
    key VARCHAR NOT NULL,  -- With check_name, what makes it the same finding from run to run.
    category VARCHAR NOT NULL,  -- validation, expectation, format_drift, catalog_drift, model_drift, conformance, regression or coverage.
    severity VARCHAR NOT NULL,  -- error, warning or note; notes are never mailed.
    source VARCHAR,  -- Name of the source.
    path VARCHAR,  -- The file that it is about.
    line BIGINT,  -- The line there.
    subject VARCHAR NOT NULL,  -- What in the file it is about.
    message VARCHAR NOT NULL,  -- What was found.
    details VARCHAR,  -- The figures behind it, as JSON.
    cause VARCHAR NOT NULL,  -- Findings with the same cause are one incident.
    title VARCHAR,  -- Title for that incident; {n} stands for the number of findings and {s} for a plural s.
    since TIMESTAMP,  -- When the cause set in, by the data's own time.
    size DOUBLE,  -- How bad it is, such as a ratio; a tenth more makes the incident worse.
    told_size DOUBLE,  -- Its size when it was last news.
    told_severity VARCHAR,  -- Its severity when it was last news.
    version_id BIGINT,  -- The version of the file.
    series_id VARCHAR,  -- The series that it is about.
    baseline VARCHAR,  -- The aspect of the lineage that accepting it re-anchors.
    incident_id INTEGER,  -- Its incident; notes have none.
    accepted BOOLEAN NOT NULL,  -- A user accepted it.
    first_run INTEGER NOT NULL,  -- The run that found it.
    closed_run INTEGER,  -- The run in which it no longer stood.
    faults VARCHAR[],  -- A short hash of each thing that is wrong; a further one makes the incident worse.
    told_faults VARCHAR[]  -- Its faults when it was last news.
);
