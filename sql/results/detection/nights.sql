-- One value for each due series and UTC day. The results of one day share its conditions, so they count once.
-- Reads: `due_series`; the store's points and unit_doubts.
SELECT series,
       (nights_before + row_number() OVER (PARTITION BY series ORDER BY measured_at::DATE))::INTEGER AS night,
       median(value) AS value, arg_max(value, measured_at) AS last_value,
       min(measured_at) AS first_at, max(measured_at) AS last_at
FROM store.points JOIN due_series USING (series_id)
WHERE measured_at >= read_from
  AND measured_at >= (SELECT min(read_from) FROM due_series)  -- lets the scan skip old blocks of points
  AND NOT EXISTS (FROM store.unit_doubts doubt  -- values in another unit are no evidence
                  WHERE doubt.series_id = points.series_id AND measured_at >= from_at AND measured_at < until_at)
GROUP BY series, nights_before, measured_at::DATE
ORDER BY series, night;
