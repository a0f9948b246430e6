-- Levels of series that a user accepted.
CREATE TABLE store.accepted_levels (
    series_id VARCHAR NOT NULL,  -- The series.
    data_at TIMESTAMP NOT NULL  -- Its newest point then.
);
