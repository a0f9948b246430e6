-- The detector's state after each shift or accept of a series; it resumes from the last one that new data leaves intact.
CREATE TABLE store.series_events (
    series_id VARCHAR NOT NULL,  -- The series.
    event INTEGER NOT NULL,  -- Position among the events of the series, from 1.
    event_at TIMESTAMP NOT NULL,  -- When the shift was detected, or the time of the data that was accepted.
    night INTEGER NOT NULL,  -- The night it follows; the nights of a series count from 1.
    level_from INTEGER NOT NULL,  -- First night of the present level.
    anchor_to INTEGER NOT NULL,  -- Last of the nights whose median creep is measured from.
    accepted_night INTEGER NOT NULL,  -- The latest night that was accepted, or 0.
    creep INTEGER NOT NULL,  -- 1 if the latest shift was a creep for the worse, -1 for the better, else 0.
    baseline DOUBLE,  -- The level the series is held to; NULL when that is the anchor.
    slow_level DOUBLE,  -- Confirmed level of the standing slowdown; NULL when none stands.
    first_bad_at TIMESTAMP,  -- First point of the standing slowdown.
    last_good_at TIMESTAMP,  -- The point before it.
    detected_at TIMESTAMP  -- When the standing slowdown was first confirmed.
);
