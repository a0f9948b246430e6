-- Tuning records.
CREATE TABLE store.tuning_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    line BIGINT NOT NULL,  -- Line in the log, from 1.
    task INTEGER NOT NULL,  -- The task, among those of the part.
    cost_s DOUBLE,  -- Mean seconds per run; NULL if the trial failed.
    repeats INTEGER NOT NULL,  -- How many costs the mean is of.
    error_no INTEGER,  -- TVM's error number; 0 is none, and MetaSchedule has none.
    trial_s DOUBLE,  -- Wall time of building and measuring; not a latency.
    measured_at TIMESTAMP,  -- When it was measured, UTC.
    config_index BIGINT,  -- AutoTVM's index of the configuration.
    config VARCHAR NOT NULL USING COMPRESSION zstd,  -- The schedule: knobs, steps or trace, as JSON.
    extra VARCHAR  -- Fields that our schema does not know, as JSON.
);
