-- One row per confirmed change in the level of a series, for better or worse.
CREATE TABLE store.shifts (
    series_id VARCHAR NOT NULL,  -- The series.
    direction VARCHAR NOT NULL,  -- worse or better.
    pattern VARCHAR NOT NULL,  -- step (from one night to the next) or creep (over many nights).
    last_good_at TIMESTAMP NOT NULL,  -- The last point of the old level.
    first_bad_at TIMESTAMP NOT NULL,  -- The first point of the new level; an estimate for a creep.
    detected_at TIMESTAMP NOT NULL,  -- The newest point seen when the change was confirmed.
    before DOUBLE NOT NULL,  -- The old level, in the series' unit.
    after DOUBLE NOT NULL,  -- The new level as known at detected_at, in the series' unit.
    ratio DOUBLE,  -- How many times worse after is than before; NULL if either is 0 or their signs differ.
    noise DOUBLE NOT NULL,  -- Usual scatter of a night, as a share of the level.
    is_regression BOOLEAN NOT NULL  -- Worse than the baseline then in force, and not accepted beforehand.
);
