-- Everything that ever stood at a path.
CREATE TABLE store.versions (
    version_id BIGINT NOT NULL,  -- This version of the artifact.
    source VARCHAR NOT NULL,  -- Name of the source.
    path VARCHAR NOT NULL,  -- Path of the lead file.
    content_id BIGINT NOT NULL,  -- What reading it gave.
    fingerprint VARCHAR NOT NULL,  -- Of the lead file and its companions.
    sha256 VARCHAR,  -- SHA-256 of the lead file.
    size BIGINT NOT NULL,  -- Size of the lead file in bytes.
    seen_at TIMESTAMP NOT NULL,  -- Time of its commit, or of the run that first saw it.
    seen_order BIGINT NOT NULL,  -- Orders versions with the same time.
    commit VARCHAR,  -- The commit that brought it.
    run_id INTEGER NOT NULL  -- The run that first saw it.
);
