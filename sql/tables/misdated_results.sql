-- Derived: results that are dated in the future.
CREATE TABLE store.misdated_results (
    version_id BIGINT NOT NULL,  -- The version of the file that reported it.
    series_id VARCHAR NOT NULL,  -- The series.
    line BIGINT,  -- Its line there.
    stated_at TIMESTAMP NOT NULL,  -- The time that its row or path states.
    taken_at TIMESTAMP  -- The time that its point has instead; NULL if it has no point.
);
