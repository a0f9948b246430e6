-- What each check and suite examined when it last ran.
CREATE TABLE store.check_results (
    check_name VARCHAR NOT NULL,  -- The check or suite.
    category VARCHAR NOT NULL,  -- Category of its findings.
    title VARCHAR NOT NULL,  -- What it looks for.
    advice VARCHAR,  -- What to do about a finding.
    compares VARCHAR,  -- What its subjects are called, if they count in the run's "compared N of M".
    subjects BIGINT NOT NULL,  -- Subjects that it should judge.
    compared BIGINT NOT NULL,  -- Those that it could.
    first_sights BIGINT NOT NULL,  -- Those of them that count only from the next run on, since this one set their baseline.
    failed BIGINT NOT NULL,  -- Those that failed.
    not_compared STRUCT(reason VARCHAR, subjects BIGINT)[] NOT NULL,  -- The reasons for the rest, commonest first.
    error VARCHAR,  -- Why the check itself is broken.
    run_id INTEGER NOT NULL,  -- The run in which it last ran; it runs again when something that it reads has changed.
    inputs VARCHAR  -- Fingerprint of what it read.
);

-- The subjects that count in "compared N of M", and that their check did not compare when it last ran.
CREATE TABLE store.uncompared (
    check_name VARCHAR NOT NULL,  -- The check or suite.
    source VARCHAR,  -- Name of the source.
    path VARCHAR,  -- The file that it is in.
    subject VARCHAR,  -- What in the file was not compared; NULL for all of it.
    series_id VARCHAR,  -- The series, if it is one.
    reason VARCHAR  -- Why not; NULL if that run set its baseline, so that it counts from the next run on.
);

-- The result of each expectation when its suite last ran.
CREATE TABLE store.expectation_results (
    check_name VARCHAR NOT NULL,  -- The suite.
    position INTEGER NOT NULL,  -- Its place in the suite, from 1.
    expectation VARCHAR NOT NULL,  -- Its type, such as expect_column_values_to_be_between.
    column_name VARCHAR,  -- The column that it is about.
    arguments VARCHAR NOT NULL,  -- Its other arguments, as JSON.
    severity VARCHAR,  -- error, warning or note; NULL if it states none, and so has that of its suite.
    success BOOLEAN NOT NULL,  -- Whether Great Expectations found it met.
    examined BIGINT NOT NULL,  -- Rows that had a value for it to judge.
    unexpected BIGINT,  -- Rows with an unexpected value; NULL if it judges the view as a whole.
    observed VARCHAR  -- What it saw, if it judges the view as a whole.
);

-- What each suite said of each row of its view when it last ran. It is used again until those rows change.
CREATE TABLE store.suite_verdicts (
    check_name VARCHAR NOT NULL,  -- The suite.
    subject VARCHAR NOT NULL,  -- The column and expectation that failed, or else the word suite.
    failed BOOLEAN,  -- NULL if the row had no value to judge.
    message VARCHAR,  -- What was found.
    source VARCHAR,  -- Name of the source.
    path VARCHAR,  -- The file that the row is about.
    severity VARCHAR  -- The severity that the expectation states.
);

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

-- Findings with one cause.
CREATE TABLE store.incidents (
    incident_id INTEGER NOT NULL,  -- The incident's number.
    state VARCHAR NOT NULL,  -- open, acknowledged, muted, accepted or resolved.
    title VARCHAR NOT NULL,  -- The incident in one line.
    category VARCHAR NOT NULL,  -- Category of its main findings.
    severity VARCHAR NOT NULL,  -- Its worst severity.
    check_name VARCHAR NOT NULL,  -- The check of its main findings.
    findings BIGINT NOT NULL,  -- How many findings it has, or had when it ended.
    owners VARCHAR[] NOT NULL,  -- Owners of its files.
    cause VARCHAR NOT NULL,  -- The key that its findings share.
    since TIMESTAMP,  -- When the cause set in, by the data's own time.
    opened_run INTEGER NOT NULL,  -- The run that opened it.
    opened_at TIMESTAMP NOT NULL,  -- That run's time.
    inventory BOOLEAN NOT NULL,  -- It was there when its source was first audited.
    quiet_until TIMESTAMP,  -- When an ack or mute ends.
    closed_at TIMESTAMP,  -- When it was accepted or resolved.
    settles_at TIMESTAMP  -- If it comes and goes: when its end will be mailed, unless it returns first.
);

-- What happened to incidents.
CREATE TABLE store.incident_events (
    event_id BIGINT NOT NULL,  -- Orders the events.
    incident_id INTEGER NOT NULL,  -- The incident's number.
    event VARCHAR NOT NULL,  -- opened, worsened, reopened, resolved, acknowledged, muted or accepted.
    happened_at TIMESTAMP NOT NULL,  -- When, UTC.
    run_id INTEGER,  -- The run in which it happened; NULL for what a user did.
    actor VARCHAR,  -- The user who did it.
    reason VARCHAR,  -- The reason that they gave.
    untold BOOLEAN NOT NULL  -- It is news that no mail has carried yet.
);

-- Versions that a user accepted as the baseline of their lineage.
CREATE TABLE store.accepted_versions (
    version_id BIGINT NOT NULL,  -- The version.
    aspect VARCHAR NOT NULL  -- In which respect: its kind, format, or presence.
);

-- The [[owner]] blocks of the config.
CREATE TABLE store.owner_rules (
    model VARCHAR,  -- A glob of the model; NULL for any.
    device VARCHAR,  -- A glob of the device; NULL for any.
    runtime VARCHAR,  -- A glob of the runtime; NULL for any.
    metric VARCHAR,  -- A glob of the metric; NULL for any.
    owners VARCHAR[] NOT NULL  -- Mail addresses, and for a chat the word chat and the name of its variable.
);

-- The first message that told each recipient of an incident. Later mails reply to it.
CREATE TABLE store.first_messages (
    incident_id INTEGER NOT NULL,  -- The incident's number.
    recipient VARCHAR NOT NULL,  -- The address, in lower case, or the chat.
    message_key VARCHAR NOT NULL  -- What the Message-ID is made from.
);
