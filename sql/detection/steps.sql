-- Takes scan_splits and adds the first night of each series that confirms a step to scan_found.

INSERT INTO scan_found BY NAME
WITH sides AS (
    SELECT series_id, night, lasted, width, noise, creep, held, ys, vals,
           ys[-held : -lasted - 1] AS older,
           ys[-lasted:] AS newer,
           list_median(flatten([[y - o FOR o IN older] FOR y IN newer])) AS shift
    FROM scan_splits JOIN scan_windows USING (series_id, night)
), newer_nights AS (
    SELECT *, unnest(newer) AS y FROM sides WHERE abs(shift) > $min_change
), resemblances AS (
    -- A newer night speaks for the step if it is more like the older nights with the shift taken off than as it stands.
    -- `chance` stands for a run of spikes: it dilutes nights that are mostly like each other, and small shifts.
    SELECT series_id, night, lasted,
           likeness(y - shift, older, width) AS moved,
           likeness(y, older, width) AS same,
           (likeness(y, newer, width) - 1) / 2 + 1 / sqrt(1 + abs(shift) / width) AS chance
    FROM newer_nights
), weighed AS (
    -- Each night adds a quarter, because spikes rarely last. Decimals add up the same in any order.
    SELECT series_id, night, lasted, sum((ln((moved + chance) / (same + chance)) + 0.25)::DECIMAL(18, 9)) AS evidence
    FROM resemblances
    GROUP BY ALL
), judged AS (
    SELECT *,
           -- A few older nights cannot give much evidence, and need not when a wide empty band parts the two sides.
           if(shift > 0, list_min(newer) - list_max(older), list_min(older) - list_max(newer)) AS band,
           band * lasted > 3 * $evidence * greatest(noise, $min_change / 5)
               AND list_max(newer) - list_min(newer) < abs(shift) / 2 AS clear
    FROM sides JOIN weighed USING (series_id, night, lasted)
    WHERE evidence > $evidence OR clear
), shaped AS (
    -- It is a creep if a slope leaves clearly less of the nights around it unexplained than a step does.
    SELECT *, ys[-least(held, lasted + 10):] AS around,
           NOT clear AND misfit(around, range(len(around)))
               < 0.9 * misfit(around, [(i >= len(around) - lasted)::INTEGER FOR i IN range(len(around))]) AS sloped
    FROM judged
)
SELECT series_id, night, if(sloped, 'creep', 'step') AS pattern, 1 AS preference, lasted, lasted AS new_nights,
       list_median(vals[-held : -lasted - 1]) AS before,
       list_median(vals[-lasted:]) AS after
FROM shaped
-- More of a creep that was just reported is left to drifts.sql, which waits until it has gone much further.
WHERE clear OR NOT (creep * shift > 0 AND (sloped OR (held < window_nights() AND abs(shift) < 1.5 * $min_creep)))
QUALIFY row_number() OVER (PARTITION BY series_id ORDER BY night, clear DESC, evidence DESC, lasted) = 1;
