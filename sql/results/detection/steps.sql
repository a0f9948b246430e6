-- Takes scan_splits and adds the first night of each series that confirms a step to scan_found.

INSERT INTO scan_found BY NAME
WITH sides AS (
    SELECT series_id, night, lasted, width, noise, creep, slow_level, held, ys, vals,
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
           -- It may narrow as the step lasts, but not in a short series, whose noise is uncertain.
           if(shift > 0, list_min(newer) - list_max(older), list_min(older) - list_max(newer)) AS band,
           band * least(lasted, len(ys) / 3) > 3 * $evidence * greatest(noise, $min_change / 5)
               AND list_max(newer) - list_min(newer) < abs(shift) / 2 AS clear
    FROM sides JOIN weighed USING (series_id, night, lasted)
    WHERE evidence > $evidence OR clear
), fitted AS (
    SELECT *, ys[-least(held, lasted + 10):] AS around, range(1 + lasted - len(around), 1 + lasted) AS ages FROM judged
), shaped AS (
    -- It is a creep if a slope, straight or starting a little earlier, fits the nights around it clearly better than
    -- a step does. In a series that has already slowed, about as well is enough.
    SELECT *,
           shift > 0 AND slow_level IS NOT NULL AS again,
           least(misfit(around, ages), misfit(around, [greatest(age + 3, 0) FOR age IN ages]))
               < if(again, 1.2, 0.9) * misfit(around, [(age > 0)::INTEGER FOR age IN ages]) AS sloped,
           (sloped AND again) OR (creep * shift > 0 AND (sloped OR held < window_nights())) AS goes_on
    FROM fitted
)
SELECT series_id, night, if(NOT clear AND (sloped OR goes_on), 'creep', 'step') AS pattern, 1 AS preference,
       lasted, lasted AS new_nights,
       list_median(vals[-held : -lasted - 1]) AS before,
       list_median(vals[-lasted:]) AS after
FROM shaped
-- A little more of a creep that is known is left to drifts.sql, which waits until it has gone much further.
WHERE clear OR NOT goes_on OR abs(shift) > 1.5 * $min_creep
QUALIFY row_number() OVER (PARTITION BY series_id ORDER BY night, clear DESC, evidence DESC, lasted) = 1;
