-- Takes what the round found, records the first shift of each series or else the accept that ends its stretch, and
-- moves the series on. These are the rules of the baseline. Gives the number of series with work left.

CREATE OR REPLACE TEMP TABLE scan_shifts AS
WITH earliest AS (
    SELECT * FROM (SELECT *, 1 AS preference FROM scan_steps UNION ALL BY NAME SELECT *, 2 AS preference FROM scan_drifts)
    QUALIFY row_number() OVER (PARTITION BY series_id ORDER BY night, preference) = 1
), judged AS (
    SELECT earliest.*, state.sign, state.event, state.accepted_night, state.slow_level IS NOT NULL AS was_slow, noise,
           state.first_bad_at AS slow_first_bad_at, state.last_good_at AS slow_last_good_at,
           state.detected_at AS slow_detected_at,
           earliest.night - lasted + 1 AS first_night,
           state.sign * after > state.sign * before AS worse,
           state.accepted_night >= first_night AS accepted,
           greatest($min_change, 2 * noise) AS tolerance,
           coalesce(state.baseline, CASE WHEN state.anchor_to < first_night THEN state.anchor END, before) AS old_baseline,
           -- `before` rests on more nights than the anchor, and serves unless the series had already slid.
           if(was_slow OR scaled(before, size, state.sign) - scaled(old_baseline, size, state.sign) > tolerance,
              old_baseline, before) AS held_to,
           scaled(after, size, state.sign) - scaled(held_to, size, state.sign) AS excess,
           NOT accepted AND if(worse, excess > 0, was_slow AND excess > tolerance) AS is_slow
    FROM earliest JOIN scan_windows USING (series_id, night) JOIN scan_round AS state USING (series_id)
    WHERE night <= until
)
SELECT judged.*, good.last_at AS last_good_at, bad.first_at AS first_bad_at, newest.last_at AS detected_at
FROM judged
JOIN scan_nights AS good ON good.series_id = judged.series_id AND good.night = first_night - 1
JOIN scan_nights AS bad ON bad.series_id = judged.series_id AND bad.night = first_night
JOIN scan_nights AS newest ON newest.series_id = judged.series_id AND newest.night = judged.night;

INSERT INTO store.shifts BY NAME
SELECT series_id, if(worse, 'worse', 'better') AS direction, pattern, last_good_at, first_bad_at, detected_at,
       before, after, times_worse(before, after, sign) AS ratio, noise, worse AND is_slow AS is_regression
FROM scan_shifts;

CREATE OR REPLACE TEMP TABLE scan_events AS
SELECT series_id, night, event + 1 AS event, detected_at AS event_at,
       night - new_nights + 1 AS level_from,
       if(pattern = 'creep', night, night - new_nights + level_nights()) AS anchor_to,
       accepted_night,
       if(pattern = 'creep', if(worse, 1, -1), 0) AS creep,
       -- A slowdown and its recovery leave the baseline alone. A speed-up or an accepted step hands it to the new level.
       CASE WHEN is_slow OR (was_slow AND NOT accepted AND excess > -tolerance) THEN held_to END AS baseline,
       CASE WHEN is_slow THEN after END AS slow_level,
       CASE WHEN is_slow THEN coalesce(slow_first_bad_at, first_bad_at) END AS first_bad_at,
       CASE WHEN is_slow THEN coalesce(slow_last_good_at, last_good_at) END AS last_good_at,
       CASE WHEN is_slow THEN coalesce(slow_detected_at, detected_at) END AS detected_at
FROM scan_shifts
UNION ALL BY NAME
-- An accept ends the slowdown, and the nights up to it become the anchor.
SELECT series_id, until AS night, event + 1 AS event, accept_at AS event_at, level_from,
       greatest(anchor_to, until) AS anchor_to, until AS accepted_night, creep
FROM scan_round ANTI JOIN scan_shifts USING (series_id)
WHERE accept_night = until;

INSERT INTO store.series_events BY NAME SELECT * EXCLUDE (night) FROM scan_events;

UPDATE scan_series SET judged = until FROM scan_round WHERE scan_series.series_id = scan_round.series_id;
UPDATE scan_series
SET judged = e.night, event = e.event, event_at = e.event_at, level_from = e.level_from, anchor_to = e.anchor_to,
    accepted_night = e.accepted_night, creep = e.creep, baseline = e.baseline, slow_level = e.slow_level,
    first_bad_at = e.first_bad_at, last_good_at = e.last_good_at, detected_at = e.detected_at
FROM scan_events AS e
WHERE scan_series.series_id = e.series_id;

SELECT count(*) FROM scan_series
WHERE judged < nights
   OR EXISTS (FROM scan_accepts WHERE series_id = scan_series.series_id AND night > accepted_night);
