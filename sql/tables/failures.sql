-- Derived: the times at which a benchmark failed instead of giving a value.
CREATE TABLE store.failures (
    model VARCHAR,  -- The model.
    device VARCHAR,  -- The device.
    runtime VARCHAR,  -- The runtime.
    variant VARCHAR,  -- Whatever else tells series apart, as key=value pairs.
    metric VARCHAR NOT NULL,  -- What was to be measured.
    measured_at TIMESTAMP NOT NULL,  -- When it failed, UTC.
    failure VARCHAR,  -- What the row said.
    version_id BIGINT NOT NULL,  -- The version of the file that reported it.
    line BIGINT  -- Its line there.
);
