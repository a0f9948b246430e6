-- The files of each source as the last crawl saw them.
CREATE TABLE store.files (
    source VARCHAR NOT NULL,  -- Name of the source.
    path VARCHAR NOT NULL,  -- Path in the source; for an artifact of several files, the lead file's.
    stamp VARCHAR,  -- Differs whenever the bytes may.
    recipe VARCHAR NOT NULL,  -- The reader version and settings under which it was last looked at.
    size BIGINT NOT NULL,  -- Size in bytes.
    sha256 VARCHAR,  -- SHA-256 of the file; NULL if it could not be read.
    format VARCHAR,  -- Id of the format, decided by content.
    top BIGINT NOT NULL,  -- Where the content starts, below any title.
    plain BOOLEAN NOT NULL,  -- It can be read in place.
    lead_path VARCHAR,  -- For a companion, the file that it is read with.
    version_id BIGINT,  -- This version of the artifact.
    note VARCHAR  -- Why it was skipped.
);
