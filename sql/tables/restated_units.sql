-- Series whose file was rewritten with the same points about a thousand or a million times larger or smaller.
CREATE TABLE store.restated_units (
    series_id VARCHAR NOT NULL,  -- The series.
    measured_at TIMESTAMP NOT NULL,  -- Its newest point that was restated.
    thousands INTEGER NOT NULL,  -- The change as a power of 1000; changes that undo each other add up to 0.
    before DOUBLE NOT NULL,  -- The value that the point had, in the series' unit.
    after DOUBLE NOT NULL  -- The value that it has since.
);
