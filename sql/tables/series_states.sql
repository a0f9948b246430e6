-- One row per series that has points: how it stands after its newest night.
CREATE TABLE store.series_states (
    series_id VARCHAR NOT NULL,  -- The series.
    nights INTEGER NOT NULL,  -- UTC days with at least one point.
    first_at TIMESTAMP NOT NULL,  -- Time of the oldest point.
    last_at TIMESTAMP NOT NULL,  -- Time of the newest point.
    last_value DOUBLE NOT NULL,  -- Value of the newest point, in the series' unit.
    last_version_id BIGINT NOT NULL,  -- The version of the file that reported the newest point.
    last_line BIGINT,  -- Its line there.
    usual_gap_s DOUBLE,  -- Median time between recent nights; NULL with one night.
    regular BOOLEAN NOT NULL,  -- It has five nights or more, mostly evenly spaced, so it can be overdue.
    compared BOOLEAN NOT NULL,  -- False while there is too little history to judge it.
    baseline DOUBLE,  -- The level it is held to, in the series' unit; NULL if not compared.
    level DOUBLE NOT NULL,  -- Median of the latest nights since the last shift, in the series' unit.
    noise DOUBLE,  -- Usual scatter of a night, as a share of the level; NULL with under three nights.
    regressed BOOLEAN NOT NULL,  -- A confirmed slowdown stands: it has neither recovered nor been accepted.
    ratio DOUBLE,  -- How many times worse the confirmed level is than the baseline; 1 if not regressed; NULL if not compared or not a number of times.
    first_bad_at TIMESTAMP,  -- First point of the standing slowdown.
    last_good_at TIMESTAMP,  -- The point before it.
    detected_at TIMESTAMP,  -- The newest point seen when the standing slowdown was first confirmed.
    jump DOUBLE  -- How many times worse the newest night is than the median of the earlier ones at this level; NULL if there are none.
);
