-- Takes the next stretch of nights of each unfinished series (scan_round), and gives the window of every night in it
-- that could confirm something (scan_windows). A window ends at its night, so nothing later can reach a verdict.

-- The stretch ends at the next accept, and is short because the nights after a shift must be judged again.
CREATE OR REPLACE TEMP TABLE scan_round AS
WITH next_accepts AS (
    SELECT series_id, min(night) AS accept_night, min(data_at) AS accept_at
    FROM scan_accepts JOIN scan_series USING (series_id)
    WHERE night > accepted_night
    GROUP BY series_id
)
SELECT * EXCLUDE (vals),
       least(judged + 64, nights, accept_night) AS until,
       greatest(judged + 1 - window_nights(), 0) AS skipped,
       vals[skipped + 1 - nights_before : until - nights_before] AS stretch,
       anchor_of(vals, nights_before, level_from, anchor_to, saved_anchor) AS anchor
FROM scan_series LEFT JOIN next_accepts USING (series_id)
WHERE judged < nights OR accept_night IS NOT NULL;

CREATE OR REPLACE TEMP TABLE scan_windows AS
WITH due AS (
    SELECT *, unnest(range(greatest(judged, $min_nights::INTEGER) + 1, until + 1)) AS night FROM scan_round
), cut AS (
    SELECT * EXCLUDE (stretch),
           stretch[greatest(night - skipped - window_nights() + 1, 1) : night - skipped] AS vals,
           least(night - level_from + 1, window_nights()) AS held,  -- nights of the present level in the window
           CASE WHEN night >= anchor_to THEN anchor END AS known_anchor
    FROM due
), sized AS (
    SELECT *, size_of(vals || [known_anchor, baseline, slow_level]) AS size FROM cut
), measured AS (
    SELECT *, [scaled(v, size, sign) FOR v IN vals] AS ys FROM sized
)
SELECT series_id, night, sign, size, held, vals, ys, known_anchor AS anchor, anchor_to, creeping, baseline, slow_level,
       wobbles(ys) AS wobbles,
       noise_of(wobbles) AS noise
FROM measured;
