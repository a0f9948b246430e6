-- Series that the detector has yet to look at again.
CREATE TABLE store.stale_series (
    series_id VARCHAR NOT NULL,  -- The series.
    since TIMESTAMP NOT NULL  -- The time from which something about it changed.
);
