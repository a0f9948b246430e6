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
