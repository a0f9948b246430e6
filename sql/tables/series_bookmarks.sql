-- Where the detector may start reading a series, so that one more night does not cost its whole history.
CREATE TABLE store.series_bookmarks (
    series_id VARCHAR NOT NULL,  -- The series.
    valid_from DATE NOT NULL,  -- The bookmark serves for changes on this day or later.
    read_from DATE NOT NULL,  -- The first day to read.
    nights_before INTEGER NOT NULL,  -- How many nights lie before that day.
    first_at TIMESTAMP NOT NULL,  -- Time of the oldest point.
    anchor DOUBLE NOT NULL  -- The level that creep is measured from, whose nights may lie before that day.
);
