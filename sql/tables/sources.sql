-- One row per source that was audited and is not retired.
CREATE TABLE store.sources (
    source VARCHAR NOT NULL,  -- Name of the source.
    url VARCHAR NOT NULL,  -- Where it is, without any password.
    first_run INTEGER,  -- The first run that could list it.
    last_run INTEGER NOT NULL,  -- The last run that tried.
    trouble VARCHAR,  -- Why that run could not use it; NULL if it could.
    recipes VARCHAR  -- The readers and settings under which all of its files were last looked at.
);
