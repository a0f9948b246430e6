-- What each check and suite examined when it last ran.
CREATE TABLE store.check_results (
    check_name VARCHAR NOT NULL,  -- The check or suite.
    category VARCHAR NOT NULL,  -- Category of its findings.
    title VARCHAR NOT NULL,  -- What it looks for.
    advice VARCHAR,  -- What to do about a finding.
    compares VARCHAR,  -- What its subjects are called, if they count in the run's "compared N of M".
    subjects BIGINT NOT NULL,  -- Subjects that it should judge.
    compared BIGINT NOT NULL,  -- Those that it could.
    first_sights BIGINT NOT NULL,  -- Those of them that count only from the next run on, since this one set their baseline.
    failed BIGINT NOT NULL,  -- Those that failed.
    not_compared STRUCT(reason VARCHAR, subjects BIGINT)[] NOT NULL,  -- The commonest reasons for the rest.
    error VARCHAR,  -- Why the check itself is broken.
    run_id INTEGER NOT NULL,  -- The run in which it last ran; it runs again when something that it reads has changed.
    inputs VARCHAR  -- Fingerprint of what it read.
);
