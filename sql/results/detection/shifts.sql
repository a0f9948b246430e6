-- Takes scan_found and records the first shift of each series. These are the rules of the baseline.

CREATE OR REPLACE TEMP TABLE scan_shifts AS
WITH earliest AS (
    SELECT * FROM scan_found
    QUALIFY row_number() OVER (PARTITION BY series_id ORDER BY night, preference) = 1
), judged AS (
    SELECT earliest.*, state.sign, state.event, state.accepted_night, state.slow_level IS NOT NULL AS was_slow, noise,
           state.first_bad_at AS slow_first_bad_at, state.last_good_at AS slow_last_good_at,
           state.detected_at AS slow_detected_at,
           earliest.night - lasted + 1 AS first_night,
           state.sign * after > state.sign * before AS worse,
           state.accepted_night >= first_night AS accepted,
           greatest($min_change, 2 * noise) AS tolerance,
           coalesce(state.baseline, if(state.anchor_to < first_night, state.anchor, NULL), before) AS old_baseline,
           -- `before` rests on more nights than the anchor, and serves unless the series had already slid.
           if(was_slow OR scaled(before, size, state.sign) - scaled(old_baseline, size, state.sign) > tolerance,
              old_baseline, before) AS held_to,
           scaled(after, size, state.sign) - scaled(held_to, size, state.sign) AS excess,
           NOT accepted AND if(worse, excess > 0, was_slow AND excess > tolerance) AS is_slow
    FROM earliest JOIN scan_windows USING (series_id, night) JOIN scan_round AS state USING (series_id)
    WHERE night <= until
), times AS (
    SELECT series_id,
           max(last_at) FILTER (nights.night <= earliest.night - lasted) AS last_good_at,
           min(first_at) FILTER (nights.night > earliest.night - lasted) AS first_bad_at,
           max(last_at) FILTER (nights.night = earliest.night) AS detected_at
    FROM earliest JOIN scan_nights AS nights USING (series_id)
    GROUP BY series_id
)
SELECT * FROM judged JOIN times USING (series_id);

INSERT INTO store.shifts BY NAME
SELECT series_id, if(worse, 'worse', 'better') AS direction, pattern, last_good_at, first_bad_at, detected_at,
       before, after, times_worse(before, after, sign) AS ratio, noise, worse AND is_slow AS is_regression
FROM scan_shifts;

INSERT INTO store.series_events BY NAME
SELECT series_id, night, event + 1 AS event, detected_at AS event_at,
       night - new_nights + 1 AS level_from,
       if(pattern = 'creep', night, night - new_nights + level_nights()) AS anchor_to,
       accepted_night,
       if(pattern = 'creep', if(worse, 1, -1), 0) AS creep,
       -- A slowdown and its recovery leave the baseline alone; a speed-up or an accepted step hands it to the anchor.
       CASE WHEN is_slow OR (was_slow AND NOT accepted AND excess > -tolerance) THEN held_to END AS baseline,
       CASE WHEN is_slow THEN after END AS slow_level,
       CASE WHEN is_slow THEN coalesce(slow_first_bad_at, first_bad_at) END AS first_bad_at,
       CASE WHEN is_slow THEN coalesce(slow_last_good_at, last_good_at) END AS last_good_at,
       CASE WHEN is_slow THEN coalesce(slow_detected_at, detected_at) END AS detected_at
FROM scan_shifts;

DROP TABLE scan_shifts;
