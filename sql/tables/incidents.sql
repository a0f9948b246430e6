-- Findings with one cause.
CREATE TABLE store.incidents (
    incident_id INTEGER NOT NULL,  -- The incident's number.
    state VARCHAR NOT NULL,  -- open, acknowledged, muted, accepted or resolved.
    title VARCHAR NOT NULL,  -- The incident in one line.
    category VARCHAR NOT NULL,  -- Category of its main findings.
    severity VARCHAR NOT NULL,  -- Its worst severity.
    check_name VARCHAR NOT NULL,  -- The check of its main findings.
    findings BIGINT NOT NULL,  -- How many findings it has, or had when it ended.
    owners VARCHAR[] NOT NULL,  -- Owners of its files.
    cause VARCHAR NOT NULL,  -- The key that its findings share.
    since TIMESTAMP,  -- When the cause set in, by the data's own time.
    opened_run INTEGER NOT NULL,  -- The run that opened it.
    opened_at TIMESTAMP NOT NULL,  -- That run's time.
    inventory BOOLEAN NOT NULL,  -- It was there when its source was first audited.
    quiet_until TIMESTAMP,  -- When an ack or mute ends.
    closed_at TIMESTAMP,  -- When it was accepted or resolved.
    settles_at TIMESTAMP  -- If it comes and goes: when its end will be mailed, unless it returns first.
);
