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
), placed AS (
    -- `held` is how many nights of the present level the window has.
    SELECT *, night - skipped AS here, least(night - level_from + 1, window_nights()) AS held FROM due
), glanced AS (
    SELECT *,
           stretch[here] AS tonight,
           list_median(stretch[here - 2 : here]) AS lately,
           list_median(stretch[greatest(here - level_nights() + 1, 1) : here]) AS level,
           -- The nights that come before any step that could be confirmed tonight.
           list_median(
               stretch[here - held + 1 : here - held + greatest(held - longest_step(), shortest_step())]
           ) AS usual
    FROM placed
), sifted AS (
    -- Each verdict needs tonight itself to agree with it. Most nights fail here, and cost no more.
    SELECT *,
           held >= 2 * shortest_step() AND (tonight > usual) = (lately > usual)
               AND apart(tonight, usual, $min_change) AND apart(lately, usual, $min_change) AS may_step,
           night >= anchor_to + level_nights()
               AND apart(tonight, anchor, $min_creep) AND apart(level, anchor, $min_creep) AS may_creep,
           held >= level_nights() AND abs(tonight - baseline) < abs(tonight - slow_level)
               AND abs(level - baseline) < abs(level - slow_level) AS may_recover
    FROM glanced
), cut AS (
    SELECT *, stretch[greatest(here - window_nights() + 1, 1) : here] AS vals
    FROM sifted
    WHERE may_step OR may_creep OR may_recover
), sized AS (
    SELECT *, size_of(vals || [CASE WHEN night >= anchor_to THEN anchor END, baseline, slow_level]) AS size FROM cut
), measured AS (
    SELECT *, [scaled(v, size, sign) FOR v IN vals] AS ys FROM sized
), wobbled AS (
    SELECT *, wobbles(ys) AS wobbles FROM measured
)
SELECT series_id, night, sign, size, held, vals, ys, anchor, anchor_to, creep, baseline, slow_level,
       lately, usual, may_step, may_creep, may_recover,
       noise_of(wobbles) AS noise,
       -- How close two nights must be to resemble each other: the scatter of the calmer nights.
       greatest(0.66 * list_aggregate(wobbles, 'quantile_cont', 0.25), $min_change / 5, 1e-9) AS width
FROM wobbled;

-- What this round confirms. The change has `lasted` that many nights, the last `new_nights` of them at the new level.
-- Of two findings on one night, the lower `preference` wins.
CREATE OR REPLACE TEMP TABLE scan_found (
    series_id VARCHAR, night INTEGER, pattern VARCHAR, preference INTEGER, lasted INTEGER, new_nights INTEGER,
    before DOUBLE, after DOUBLE
);
