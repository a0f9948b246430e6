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
