-- Ends a round: applies the accept that a series has reached, and moves each series to its new event or the end of its
-- stretch. Gives whether any has work left.

-- An accept ends the slowdown, and the nights up to it become the anchor.
INSERT INTO store.series_events BY NAME
SELECT series_id, until AS night, event + 1 AS event, accept_at AS event_at, level_from,
       greatest(anchor_to, until) AS anchor_to, until AS accepted_night, 0 AS creep
FROM scan_round
WHERE accept_night = until AND NOT EXISTS (FROM scan_found WHERE series_id = scan_round.series_id AND night <= until);

UPDATE scan_series SET judged = until FROM scan_round WHERE scan_series.series_id = scan_round.series_id;
UPDATE scan_series
SET judged = e.night, event = e.event, event_at = e.event_at, level_from = e.level_from, anchor_to = e.anchor_to,
    accepted_night = e.accepted_night, creep = e.creep, baseline = e.baseline, slow_level = e.slow_level,
    first_bad_at = e.first_bad_at, last_good_at = e.last_good_at, detected_at = e.detected_at
FROM store.series_events AS e
WHERE e.series_id = scan_series.series_id AND e.event = scan_series.event + 1;

SELECT EXISTS (FROM scan_series WHERE judged < nights)
    OR EXISTS (FROM scan_series JOIN scan_accepts USING (series_id) WHERE night > accepted_night);
