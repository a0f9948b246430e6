-- Derived: points at which a series jumped about a thousand or a million times, together with the rest of its file.
CREATE TABLE store.unit_jumps (
    series_id VARCHAR NOT NULL,  -- The series.
    measured_at TIMESTAMP NOT NULL,  -- The first point after the jump.
    thousands INTEGER NOT NULL,  -- The jump as a power of 1000: 1, 2, -1 or -2.
    before DOUBLE NOT NULL,  -- The value before it, in the series' unit.
    after DOUBLE NOT NULL  -- The value after it.
);
