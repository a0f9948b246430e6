-- Derived: earlier results that came again under a new date, and so are no points.
CREATE TABLE store.republished_points (
    series_id VARCHAR NOT NULL,  -- The series.
    measured_at TIMESTAMP NOT NULL,  -- The new date.
    value DOUBLE NOT NULL  -- The value, in the series' unit.
);
