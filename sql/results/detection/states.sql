-- Takes the series once all their nights are judged, and writes how each stands and where the next run may start.

DELETE FROM store.series_states WHERE series_id IN (SELECT series_id FROM scan_stale);
DELETE FROM store.series_bookmarks WHERE series_id IN (SELECT series_id FROM scan_stale);

INSERT INTO store.series_states BY NAME
WITH times AS (
    SELECT series_id, min(first_at) AS oldest_at, max(last_at) AS last_at,
           max(first_at, level_nights() + 1) AS starts  -- of the latest nights, newest first
    FROM scan_nights
    GROUP BY series_id
), facts AS (
    SELECT *,
           [epoch(pair[1] - pair[2]) FOR pair IN list_zip(starts[:-2], starts[2:])] AS gaps,
           list_median(gaps) AS usual_gap_s,
           vals[-least(nights, window_nights()):] AS latest,
           size_of(latest) AS size,
           least(nights - level_from + 1, level_nights()) AS held,
           nights > $min_nights::INTEGER AS compared
    FROM scan_series JOIN times USING (series_id)
), measured AS (
    SELECT *, [scaled(v, size, sign) FOR v IN latest] AS ys FROM facts
)
SELECT series_id, nights, coalesce(saved_first_at, oldest_at) AS first_at, last_at,
       points.value AS last_value, points.version_id AS last_version_id, points.line AS last_line,
       usual_gap_s,
       -- Two gaps in three near the usual one: weekends off and a missed night still count as regular.
       nights >= 5 AND 3 * len([g FOR g IN gaps IF abs(g / usual_gap_s - 1) <= 0.5]) >= 2 * len(gaps) AS regular,
       compared,
       CASE WHEN compared THEN coalesce(
           baseline, anchor_of(vals, measured.nights_before, level_from, anchor_to, measured.saved_anchor)
       ) END AS baseline,
       list_median(latest[-held:]) AS level,
       CASE WHEN nights >= 3 THEN noise_of(wobbles(ys)) END AS noise,
       slow_level IS NOT NULL AS regressed,
       CASE WHEN regressed THEN times_worse(measured.baseline, slow_level, measured.sign)
            WHEN compared THEN 1 END AS ratio,
       first_bad_at, last_good_at, detected_at,
       times_worse(list_median(latest[-held:-2]), latest[-1], measured.sign) AS jump
FROM measured
JOIN scan_stale USING (series_id)
JOIN store.points USING (series_id)
WHERE measured_at = last_at AND measured_at >= (SELECT min(last_at) FROM times);

-- A bookmark leaves a full window before the last three nights, so slightly late data can use it too. It does not
-- serve a change that could undo the latest event, which would bring back an older anchor.
INSERT INTO store.series_bookmarks BY NAME
WITH marks AS (
    SELECT *, greatest(nights - 3 - window_nights(), nights_before) AS skipped FROM scan_series
)
SELECT marks.series_id,
       greatest(closing.last_at, event_at)::DATE + 1 AS valid_from,
       opening.first_at::DATE AS read_from,
       skipped AS nights_before,
       states.first_at,
       anchor_of(vals, marks.nights_before, level_from, anchor_to, saved_anchor) AS anchor
FROM marks
JOIN store.series_states AS states USING (series_id)
JOIN scan_nights AS opening ON opening.series_id = marks.series_id AND opening.night = skipped + 1
JOIN scan_nights AS closing ON closing.series_id = marks.series_id AND closing.night = skipped + window_nights()
WHERE skipped > 0;

DELETE FROM store.stale_series WHERE series_id IN (SELECT series_id FROM scan_stale);

DROP TABLE scan_nights;
DROP TABLE scan_accepts;
DROP TABLE scan_series;
DROP TABLE scan_round;
DROP TABLE scan_windows;
DROP TABLE scan_splits;
DROP TABLE scan_found;
