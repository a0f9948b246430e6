-- Derived: rows of a rewritten file that the version before had too, when rows were only added.
CREATE TABLE store.carried_rows (
    version_id BIGINT NOT NULL,  -- The version.
    line BIGINT,  -- The row's line in it.
    row_hash VARCHAR NOT NULL  -- Tells rows on one line apart.
);
