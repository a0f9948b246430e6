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
