-- Takes scan_windows and gives the first night of each series that confirms a step (scan_steps).

CREATE OR REPLACE TEMP TABLE scan_steps AS
WITH splits AS (
    SELECT *, greatest(0.66 * list_aggregate(wobbles, 'quantile_cont', 0.25), $min_change / 5) AS width,
           unnest(range(shortest_step(), least(longest_step(), held - shortest_step()) + 1)) AS lasted
    FROM scan_windows
), sides AS (
    SELECT series_id, night, lasted, width, ys[-held : -lasted - 1] AS older, ys[-lasted:] AS newer,
           list_median(newer) - list_median(older) AS shift
    FROM splits
), newer_nights AS (
    SELECT *, unnest(newer) AS y FROM sides
    WHERE abs(shift) > $min_change AND abs(newer[-1] - list_median(older)) > abs(shift) / 2
), weighed AS (
    SELECT series_id, night, lasted,
           greatest(1, 25 / len(older)) AS weight,
           weight * list_sum([1 / (1 + ((y - shift - o) / width) ** 2) FOR o IN older]) AS moved,
           weight * list_sum([1 / (1 + ((y - o) / width) ** 2) FOR o IN older]) AS same,
           (list_sum([1 / (1 + ((y - o) / width) ** 2) FOR o IN newer]) - 1) / 2 + 1 / sqrt(1 + abs(shift) / width) AS chance
    FROM newer_nights
    WHERE len(older) >= 8 OR abs(shift) > 20 * width
), best AS (
    SELECT series_id, night, lasted, sum(ln((moved + chance) / (same + chance))::DECIMAL(18, 9)) AS evidence
    FROM weighed
    GROUP BY series_id, night, lasted
    HAVING evidence > $evidence
    QUALIFY row_number() OVER (PARTITION BY series_id ORDER BY night, evidence DESC, lasted) = 1
)
SELECT series_id, night, 'step' AS pattern, lasted, lasted AS new_nights,
       list_median(vals[-held : -lasted - 1]) AS before,
       list_median(vals[-lasted:]) AS after
FROM best JOIN scan_windows USING (series_id, night);
