-- Takes scan_windows and gives the steps worth weighing (scan_splits), then whether steps.sql and drifts.sql have work.

-- Every way to split the present level into older nights and the newer ones that a step has `lasted`, if the two
-- differ enough to be worth weighing. Weighing is the costly part and a shift voids what follows it, so a round takes
-- eight such nights of a series.
CREATE OR REPLACE TEMP TABLE scan_splits AS
WITH splits AS (
    SELECT *, unnest(range(shortest_step(), least(longest_step(), held - shortest_step()) + 1)) AS lasted
    FROM scan_windows
    WHERE may_step AND least(abs(ys[-1] - scaled(usual, size, sign)),
                             abs(scaled(lately, size, sign) - scaled(usual, size, sign))) > 4 * width
), sides AS (
    SELECT *, list_median(ys[-held : -lasted - 1]) AS old_level, list_median(ys[-lasted:]) - old_level AS rise
    FROM splits
)
SELECT series_id, night, lasted, dense_rank() OVER (PARTITION BY series_id ORDER BY night) AS turn
FROM sides
WHERE abs(rise) > greatest($min_change, 12 * width / sqrt(lasted))
  AND (ys[-1] - old_level) / rise > 0.5  -- it is not over already
QUALIFY turn <= 8;

UPDATE scan_round SET until = night
FROM (SELECT DISTINCT series_id, night FROM scan_splits WHERE turn = 8) AS last_turns
WHERE scan_round.series_id = last_turns.series_id;

SELECT EXISTS (FROM scan_splits), EXISTS (FROM scan_windows WHERE may_creep OR may_recover);
