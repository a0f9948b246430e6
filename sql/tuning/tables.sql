-- Tuning tasks, each with the best of its trials in the part.
CREATE TABLE store.task_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    task INTEGER NOT NULL,  -- The task, among those of the part.
    task_id VARCHAR NOT NULL,  -- The tuner's own identity of the task: target and workload key, as written, hashed.
    target VARCHAR NOT NULL,  -- The target, as written.
    hardware VARCHAR NOT NULL,  -- The target reduced to what names the hardware.
    name VARCHAR,  -- The tuner's name for the task, or its hash.
    args VARCHAR,  -- The task's arguments, as JSON.
    match_key VARCHAR NOT NULL,  -- With hardware, what makes it the same workload in another version of the log.
    workload_id VARCHAR,  -- The framework-neutral workload, if it has one.
    trials BIGINT NOT NULL,  -- Records, failed ones included.
    failed_trials BIGINT NOT NULL,  -- Records with no usable cost.
    best_cost_s DOUBLE,  -- The lowest cost; NULL if all trials failed.
    best_line BIGINT,  -- Line of the first record with that cost.
    best_record BLOB USING COMPRESSION zstd,  -- That record, byte for byte.
    workload_record BLOB  -- MetaSchedule: the task's line of the workload file.
);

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
