-- What happened to incidents.
CREATE TABLE store.incident_events (
    event_id BIGINT NOT NULL,  -- Orders the events.
    incident_id INTEGER NOT NULL,  -- The incident's number.
    event VARCHAR NOT NULL,  -- opened, worsened, reopened, resolved, acknowledged, muted or accepted.
    happened_at TIMESTAMP NOT NULL,  -- When, UTC.
    run_id INTEGER,  -- The run in which it happened; NULL for what a user did.
    actor VARCHAR,  -- The user who did it.
    reason VARCHAR,  -- The reason that they gave.
    untold BOOLEAN NOT NULL  -- It is news that no mail has carried yet.
);
