-- Versions of graphs that were found equal to their baseline. One can take the baseline's place when an upgrade of the
-- reader makes older versions impossible to compare.
CREATE TABLE store.unedited_graphs (
    version_id BIGINT NOT NULL  -- The version.
);
