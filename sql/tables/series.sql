-- Derived: one row per series that has a point.
CREATE TABLE store.series (
    series_id VARCHAR NOT NULL,  -- The series: model, device, runtime, variant, metric and unit, hashed.
    name VARCHAR NOT NULL,  -- The series in a few words.
    kind VARCHAR NOT NULL,  -- benchmark or profile.
    model VARCHAR,  -- The model.
    device VARCHAR,  -- The device.
    runtime VARCHAR,  -- The runtime.
    variant VARCHAR,  -- Whatever else tells series apart, as key=value pairs.
    metric VARCHAR NOT NULL,  -- What is measured.
    unit VARCHAR,  -- The unit: s for every time.
    higher_is_better BOOLEAN NOT NULL,  -- Which way the metric improves.
    source VARCHAR NOT NULL,  -- Source of its newest point.
    path VARCHAR NOT NULL,  -- File of its newest point.
    newest_at TIMESTAMP,  -- Time of its newest point, UTC.
    newest_value DOUBLE,  -- Value of that point, in the series' unit.
    newest_version_id BIGINT,  -- The version of the file that reported it.
    newest_line BIGINT,  -- Its line there.
    weekend_at TIMESTAMP  -- Time of its newest point on a Saturday or Sunday.
);
