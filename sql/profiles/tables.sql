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

-- Operators in profiles.
CREATE TABLE store.profile_op_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    position INTEGER NOT NULL,  -- The operator's number in the profile, from 0.
    line BIGINT,  -- Its line, in formats that have lines.
    op_key VARCHAR NOT NULL,  -- Unique in the profile, and the same after recompiling.
    scope VARCHAR NOT NULL,  -- Its name without generated numbers.
    name VARCHAR NOT NULL,  -- Its name, as written.
    op_type VARCHAR,  -- Its type, as written.
    op_kind VARCHAR,  -- Framework-neutral kind.
    calls BIGINT,  -- Calls that the file records.
    total_s DOUBLE,  -- Time of all those calls; not comparable between files.
    iteration_s DOUBLE,  -- Its time in one usual iteration.
    spread_s DOUBLE,  -- Noise of that time from one iteration to the next.
    input_shapes BIGINT[][],  -- Shapes of its inputs, where the file has them.
    placement VARCHAR,  -- The provider, core or device that ran it.
    communication BOOLEAN NOT NULL,  -- It includes waiting for other ranks, and is left out of the profile's iteration.
    extra VARCHAR  -- Fields that our schema does not know, as JSON.
);
