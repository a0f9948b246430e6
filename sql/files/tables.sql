-- Facts about the warehouse itself, and the inputs from which each derived table was last made.
CREATE TABLE store.meta (
    key VARCHAR NOT NULL,  -- What it is about.
    value VARCHAR NOT NULL  -- Its value.
);

-- One row per run.
CREATE TABLE store.runs (
    run_id INTEGER NOT NULL,  -- The run's number.
    started_at TIMESTAMP NOT NULL,  -- When it started, UTC.
    finished_at TIMESTAMP,  -- When it had checked everything, UTC.
    as_of TIMESTAMP NOT NULL,  -- The time that the run stands for: its start, or --as-of.
    status VARCHAR NOT NULL,  -- complete; incomplete (see reasons); failed; or interrupted.
    reasons VARCHAR[],  -- Why it is not complete.
    command VARCHAR NOT NULL,  -- run or backfill.
    files_seen BIGINT,  -- Files listed.
    files_read BIGINT,  -- Files whose content was new, or whose reader or settings had changed.
    rows_landed BIGINT,  -- Rows that those gave.
    compared BIGINT,  -- Subjects that were compared with their own past.
    subjects BIGINT,  -- Subjects that should have been.
    errors BIGINT,  -- Errors that stood after the run.
    warnings BIGINT,  -- Warnings that stood after the run.
    next_due_at TIMESTAMP  -- When the next run was due, if there is a schedule.
);

-- One row per source that was audited and is not retired.
CREATE TABLE store.sources (
    source VARCHAR NOT NULL,  -- Name of the source.
    url VARCHAR NOT NULL,  -- Where it is, without any password.
    first_run INTEGER,  -- The first run that could list it.
    last_run INTEGER NOT NULL,  -- The last run that tried.
    trouble VARCHAR,  -- Why that run could not use it; NULL if it could.
    recipes VARCHAR  -- The readers and settings under which all of its files were last looked at.
);

-- The files of each source as the last crawl saw them.
CREATE TABLE store.files (
    source VARCHAR NOT NULL,  -- Name of the source.
    path VARCHAR NOT NULL,  -- Path in the source; for an artifact of several files, the lead file's.
    stamp VARCHAR,  -- Differs whenever the bytes may.
    recipe VARCHAR NOT NULL,  -- The reader version and settings under which it was last looked at.
    size BIGINT NOT NULL,  -- Size in bytes.
    sha256 VARCHAR,  -- SHA-256 of the file; NULL if it could not be read.
    format VARCHAR,  -- Id of the format, decided by content.
    top BIGINT NOT NULL,  -- Where the content starts, below any title.
    plain BOOLEAN NOT NULL,  -- It can be read in place.
    lead_path VARCHAR,  -- For a companion, the file that it is read with.
    version_id BIGINT,  -- This version of the artifact.
    note VARCHAR,  -- Why it was skipped.
    named VARCHAR[],  -- The files that it needs, relative to its folder.
    survey VARCHAR  -- What its reader found while it was hashed, as JSON.
);

-- Everything that ever stood at a path.
CREATE TABLE store.versions (
    version_id BIGINT NOT NULL,  -- This version of the artifact.
    source VARCHAR NOT NULL,  -- Name of the source.
    path VARCHAR NOT NULL,  -- Path of the lead file.
    content_id BIGINT NOT NULL,  -- What reading it gave.
    fingerprint VARCHAR NOT NULL,  -- Of the lead file and its companions.
    sha256 VARCHAR,  -- SHA-256 of the lead file.
    size BIGINT NOT NULL,  -- Size of the lead file in bytes.
    seen_at TIMESTAMP NOT NULL,  -- Time of its commit, or of the run that first saw it.
    seen_order BIGINT NOT NULL,  -- Orders versions with the same time.
    commit VARCHAR,  -- The commit that brought it.
    run_id INTEGER NOT NULL  -- The run that first saw it.
);

-- What reading some bytes gave; copies share a row.
CREATE TABLE store.contents (
    content_id BIGINT NOT NULL,  -- From the bytes, the companions, the reader version and the settings.
    kind VARCHAR,  -- graph, checkpoint, catalog, tuning, profile or benchmark.
    format VARCHAR,  -- Id of the format.
    status VARCHAR NOT NULL,  -- ok, partial or rejected.
    reader_version INTEGER,  -- Version of the reader.
    basis VARCHAR,  -- All but the lead file's bytes that its rows depend on.
    settled_bytes BIGINT,  -- Length of the whole lines of a file that can grow.
    settled_lines BIGINT,  -- Their number.
    settled_sha256 VARCHAR,  -- Their hash.
    comparable_since INTEGER,  -- Drift compares two contents of one format only if this is the same.
    open_line BIGINT  -- The last line of a file that can grow, if it has no line end.
);

-- The runs of lines that make up each content. A log that grew shares parts with its earlier self.
CREATE TABLE store.parts (
    content_id BIGINT NOT NULL,  -- The content.
    part_id BIGINT NOT NULL,  -- One of its parts.
    end_byte BIGINT NOT NULL,  -- Where the part ends in the file.
    status VARCHAR NOT NULL  -- ok, partial or rejected.
);

-- How many rows of each part landed in each table, so that `zooaudit doctor` notices one that went or came.
CREATE TABLE store.part_counts (
    part_id BIGINT NOT NULL,  -- The part.
    table_name VARCHAR NOT NULL,  -- The table, in the schema store.
    row_count BIGINT NOT NULL  -- Its rows there.
);

-- What the config says about each path that ever held an artifact.
CREATE TABLE store.places (
    source VARCHAR NOT NULL,  -- Name of the source.
    path VARCHAR NOT NULL,  -- Path of the lead file.
    lineage VARCHAR NOT NULL,  -- The path without its date and version.
    rule VARCHAR,  -- The path pattern that matched.
    dated_at TIMESTAMP,  -- The date in the path.
    version VARCHAR,  -- The version in the path.
    version_key VARCHAR,  -- Sorts as versions do.
    model VARCHAR,  -- The model, from the path or the config.
    device VARCHAR,  -- The device, from the path or the config.
    runtime VARCHAR,  -- The runtime, from the path or the config.
    runtime_version VARCHAR,  -- Version of the runtime, as context.
    host VARCHAR,  -- Host name, as context.
    labels VARCHAR,  -- Further captures and labels, as key=value pairs.
    owners VARCHAR[] NOT NULL,  -- Who is mailed about it.
    target_runtime VARCHAR,  -- The runtime setting, which says what judges it.
    custom_ops VARCHAR[] NOT NULL,  -- Operators that the application registers.
    cadence_s DOUBLE,  -- How often its series are due.
    checks VARCHAR  -- Its own settings of checks, as JSON.
);

-- Derived: every version with its place in its lineage.
CREATE TABLE store.timeline (
    version_id BIGINT NOT NULL,  -- This version of the artifact.
    source VARCHAR NOT NULL,  -- Name of the source.
    path VARCHAR NOT NULL,  -- Path in the source; for an artifact of several files, the lead file's.
    lineage VARCHAR NOT NULL,  -- The path without its date and version; baselines belong to it.
    seq BIGINT NOT NULL,  -- The version's number in its lineage, from 1.
    version VARCHAR,  -- The version in the path.
    version_at TIMESTAMP NOT NULL,  -- The version's time, UTC.
    time_source VARCHAR NOT NULL,  -- Where the time came from: record, path, commit or run.
    commit VARCHAR,  -- The commit that brought it, in a git source.
    run_id INTEGER NOT NULL,  -- The run that first saw it.
    is_current BOOLEAN NOT NULL,  -- The file stands in the zoo like this now.
    is_present BOOLEAN NOT NULL,  -- Some file stands at its path now.
    is_usable BOOLEAN NOT NULL,  -- It can be compared: neither rejected nor a partial profile.
    content_id BIGINT NOT NULL,  -- What reading it gave; copies share it.
    sha256 VARCHAR,  -- SHA-256 of the lead file.
    size BIGINT NOT NULL,  -- Size of the lead file in bytes.
    kind VARCHAR,  -- graph, checkpoint, catalog, tuning, profile or benchmark.
    format VARCHAR,  -- Id of the format, decided by content.
    status VARCHAR NOT NULL,  -- ok, partial or rejected.
    reader_version INTEGER,  -- Version of the reader that read it.
    model VARCHAR,  -- The model, from the path or the config.
    device VARCHAR,  -- The device, from the path or the config.
    runtime VARCHAR,  -- The runtime, from the path or the config.
    runtime_version VARCHAR,  -- Version of the runtime, as context.
    host VARCHAR,  -- Host name, as context.
    labels VARCHAR,  -- Further captures and labels, as key=value pairs.
    comparable_since INTEGER  -- Drift compares two versions of one format only if this is the same.
);

-- Defects inside files.
CREATE TABLE store.problem_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    code VARCHAR NOT NULL,  -- What is wrong, as a code; the formats page lists them all.
    message VARCHAR NOT NULL,  -- What is wrong.
    line BIGINT,  -- Its line, from 1.
    pointer VARCHAR,  -- Its JSON pointer or column.
    text VARCHAR,  -- What stood there, up to 4,096 characters.
    partial BOOLEAN NOT NULL,  -- Something did not land because of it.
    severity VARCHAR NOT NULL,  -- error, warning or note.
    companion VARCHAR  -- The role of the companion that it is in; NULL for the lead file.
);

-- The shape of what was read.
CREATE TABLE store.field_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    name VARCHAR NOT NULL,  -- The field or column; (layout) for the version of the layout.
    type VARCHAR NOT NULL,  -- Its JSON type, or the version of the layout.
    known BOOLEAN NOT NULL,  -- Our schema lists it.
    example VARCHAR  -- A value of a field that our schema does not list.
);

-- What was taken off files before they were read.
CREATE TABLE store.wrapper_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    name VARCHAR NOT NULL,  -- The wrapper.
    detail VARCHAR  -- The text of a title or banner.
);
