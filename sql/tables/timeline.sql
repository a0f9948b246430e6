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
    kind VARCHAR,  -- graph, catalog, tuning, profile or benchmark.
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
