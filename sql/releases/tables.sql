-- Runs that were given a name.
CREATE TABLE store.releases (
    name VARCHAR NOT NULL,  -- The release's name.
    run_id INTEGER NOT NULL,  -- The run that it names.
    released_at TIMESTAMP NOT NULL,  -- When it was named, UTC.
    released_by VARCHAR,  -- The user who named it.
    forced BOOLEAN NOT NULL,  -- It was named although something stood against it.
    stood VARCHAR[] NOT NULL,  -- The errors, broken budgets and gaps of the run that stood against it.
    state VARCHAR NOT NULL  -- What later runs may correct, as it was then: results, incidents and verdicts, as JSON.
);
