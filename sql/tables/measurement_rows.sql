-- Benchmark results.
CREATE TABLE store.measurement_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    line BIGINT,  -- Its line in the file.
    model VARCHAR,  -- The model.
    device VARCHAR,  -- The device.
    runtime VARCHAR,  -- The runtime.
    variant VARCHAR,  -- Whatever else tells series apart, as key=value pairs.
    metric VARCHAR NOT NULL,  -- What was measured.
    value DOUBLE,  -- The result, in unit; times are seconds.
    unit VARCHAR,  -- The unit: s for every time.
    higher_is_better BOOLEAN NOT NULL,  -- Which way the metric improves.
    measured_at TIMESTAMP,  -- When it was measured, UTC.
    failure VARCHAR,  -- What a failed row said.
    host VARCHAR,  -- Host name, as context.
    runtime_version VARCHAR,  -- Version of the runtime, as context.
    extra VARCHAR  -- Fields that our schema does not know, as JSON.
);
