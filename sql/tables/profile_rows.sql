-- Profiles.
CREATE TABLE store.profile_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    framework VARCHAR NOT NULL,  -- What was profiled.
    iterations BIGINT,  -- Iterations that the file records; NULL if it does not say.
    iteration_s DOUBLE,  -- Operator time of one usual iteration, robust to warm-up and stalls.
    spread DOUBLE,  -- Noise of one iteration as a share of its time; NULL if the file holds only means.
    wall_s DOUBLE,  -- One usual iteration with the framework's overhead.
    model VARCHAR,  -- The model.
    device VARCHAR,  -- The device.
    runtime_version VARCHAR,  -- Version of the runtime, as context.
    measured_at TIMESTAMP,  -- When it was measured, UTC.
    extra VARCHAR  -- Fields that our schema does not know, as JSON.
);
