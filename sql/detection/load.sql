-- Takes the stale series ($series_ids, or all when NULL), forgets what was concluded from the day of their change on,
-- and gives their nights (scan_nights), the accepts to apply (scan_accepts) and their state (scan_series).

CREATE OR REPLACE TEMP TABLE scan_stale AS
WITH stale AS (
    SELECT series_id, min(coalesce(since, '-infinity'))::DATE AS since
    FROM store.stale_series
    WHERE $series_ids::VARCHAR[] IS NULL OR series_id IN (SELECT unnest($series_ids::VARCHAR[]))
    GROUP BY series_id
)
SELECT stale.series_id, since,
       if(series.higher_is_better, -1, 1) AS sign,
       coalesce(mark.read_from, '-infinity')::TIMESTAMP AS read_from,
       coalesce(mark.nights_before, 0) AS nights_before,
       mark.first_at AS saved_first_at,
       mark.anchor AS saved_anchor
FROM stale
LEFT JOIN store.series USING (series_id)
LEFT JOIN store.series_bookmarks AS mark ON mark.series_id = stale.series_id AND since >= mark.valid_from;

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
