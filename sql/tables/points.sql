-- One median per series and time: what the detector reads.
CREATE TABLE store.points (
    series_id VARCHAR NOT NULL,  -- The series.
    measured_at TIMESTAMP NOT NULL,  -- When it was measured, UTC.
    value DOUBLE NOT NULL,  -- Median of the results at that time, in the series' unit.
    results INTEGER NOT NULL,  -- How many results the median is of.
    version_id BIGINT NOT NULL,  -- The version of the file that first reported it.
    line BIGINT,  -- Its line there.
    runtime_version VARCHAR,  -- Version of the runtime, as context.
    host VARCHAR  -- Host name, as context.
);
