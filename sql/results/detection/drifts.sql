-- Takes scan_windows and adds to scan_found the first night of each series on which the latest nights, without any
-- one step, have left the anchor (a creep) or are back at the baseline (a recovery).

INSERT INTO scan_found BY NAME
WITH levels AS (
    SELECT *, list_sort(ys[-level_nights():]) AS latest,
           CASE WHEN may_creep THEN scaled(anchor, size, sign) END AS y_anchor,
           scaled(baseline, size, sign) AS y_baseline,
           scaled(slow_level, size, sign) - y_baseline AS slowdown,
           greatest($min_creep, 3 * noise) AS reach
    FROM scan_windows
    WHERE may_creep OR may_recover
), verdicts AS (
    SELECT *,
           -- All but two of the latest nights must be out of reach, so that a run of spikes is not enough.
           -- A creep that was reported must go twice as far before it is news again.
           latest[3] > y_anchor + reach * if(creep > 0, 2, 1)
               OR latest[-3] < y_anchor - reach * if(creep < 0, 2, 1) AS crept,
           -- A noisy series has lucky fortnights, so twice as many nights must agree before a slowdown is dismissed.
           may_recover AND list_median(latest) - y_baseline <= least(slowdown / 3, greatest($min_change, noise))
               AND list_median(ys[-least(held, 2 * level_nights()):]) - y_baseline <= slowdown / 3 AS recovered
    FROM levels
    WHERE crept OR recovered
    QUALIFY night = min(night) OVER (PARTITION BY series_id)
), changes AS (
    SELECT *, level_nights() // 2 AS new_nights,
           if(recovered, slow_level, anchor) AS before,
           list_median(vals[-if(recovered, level_nights(), new_nights):]) AS after,
           scaled(before, size, sign) AS y_before,
           scaled(after, size, sign) - y_before AS shift
    FROM verdicts
)
SELECT series_id, night, 'creep' AS pattern, 2 AS preference, new_nights, before, after,
       -- It began after the last night that had gone less than a third of the way; `least` skips a NULL.
       least(
           new_nights - 1 + list_position(
               list_reverse([(y - y_before) / shift < 1 / 3 FOR y IN ys[: -new_nights - 1]]), true
           ),
           held - 1,
           if(recovered, NULL, night - anchor_to)
       ) AS lasted
FROM changes;
