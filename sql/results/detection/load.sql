-- Takes scan_stale, forgets what was concluded from the day of each series' change on, and gives the nights
-- (scan_nights), the accepts to apply (scan_accepts) and the state to resume from (scan_series).

DELETE FROM store.shifts USING scan_stale AS stale WHERE shifts.series_id = stale.series_id AND detected_at >= since;
DELETE FROM store.series_events AS events USING scan_stale AS stale
WHERE events.series_id = stale.series_id AND event_at >= since;

-- Results of one day share that day's conditions, so they count once.
CREATE OR REPLACE TEMP TABLE scan_nights AS
SELECT series_id,
       (nights_before + row_number() OVER (PARTITION BY series_id ORDER BY measured_at::DATE))::INTEGER AS night,
       median(value) AS value,
       min(measured_at) AS first_at,
       max(measured_at) AS last_at
FROM store.points JOIN scan_stale USING (series_id)
WHERE measured_at >= read_from
  AND measured_at >= (SELECT min(read_from) FROM scan_stale)  -- lets the scan skip old blocks of points
  AND NOT EXISTS (FROM store.unit_doubts AS doubt  -- values in another unit are no evidence
                  WHERE doubt.series_id = points.series_id AND measured_at >= from_at AND measured_at < until_at)
GROUP BY series_id, nights_before, measured_at::DATE;

CREATE OR REPLACE TEMP TABLE scan_accepts AS
SELECT series_id, night, min(data_at) AS data_at
FROM (
    SELECT series_id, data_at, max(night) AS night
    FROM store.accepted_levels JOIN scan_stale USING (series_id) JOIN scan_nights USING (series_id)
    WHERE data_at >= since AND first_at <= data_at
    GROUP BY series_id, data_at
)
GROUP BY series_id, night;

-- Night n is vals[n - nights_before]. Nights up to `judged` are done; the rest is as in store.series_events.
CREATE OR REPLACE TEMP TABLE scan_series AS
WITH histories AS (
    SELECT series_id,
           list(value ORDER BY night) AS vals,
           max(night) AS nights,
           coalesce(max(night) FILTER (last_at < since), 0) AS judged
    FROM scan_nights JOIN scan_stale USING (series_id)
    GROUP BY series_id
), latest AS (
    SELECT * FROM store.series_events SEMI JOIN scan_stale USING (series_id)
    QUALIFY event = max(event) OVER (PARTITION BY series_id)
)
SELECT series_id, sign, nights_before, saved_anchor, vals, nights, judged,
       coalesce(event, 0) AS event,
       event_at,
       coalesce(level_from, 1) AS level_from,
       coalesce(anchor_to, level_nights()) AS anchor_to,
       coalesce(accepted_night, 0) AS accepted_night,
       coalesce(creep, 0) AS creep,
       baseline, slow_level, first_bad_at, last_good_at, detected_at
FROM histories JOIN scan_stale USING (series_id) LEFT JOIN latest USING (series_id);
