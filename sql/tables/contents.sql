-- What reading some bytes gave; copies share a row.
CREATE TABLE store.contents (
    content_id BIGINT NOT NULL,  -- From the bytes, the companions, the reader version and the settings.
    kind VARCHAR,  -- graph, catalog, tuning, profile or benchmark.
    format VARCHAR,  -- Id of the format.
    status VARCHAR NOT NULL,  -- ok, partial or rejected.
    reader_version INTEGER,  -- Version of the reader.
    basis VARCHAR,  -- All but the lead file's bytes that its rows depend on.
    settled_bytes BIGINT,  -- Length of the whole lines of a file that can grow.
    settled_lines BIGINT,  -- Their number.
    settled_sha256 VARCHAR,  -- Their hash.
    comparable_since INTEGER  -- Drift compares two contents of one format only if this is the same.
);
