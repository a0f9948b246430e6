-- The last 30 nights of each series, newest first: how many days each lies before its last one, and its height
-- from 0 to 99 between the lowest and the highest value. The view `points` has the values themselves.
WITH nights AS (
    SELECT series_id, date_diff('day', measured_at, last_at) AS days_before, median(value) AS value
    FROM points JOIN series USING (series_id)
    WHERE days_before < 45 * greatest(usual_gap_s / 86400, 1) OR NOT regular
    GROUP BY ALL
), newest AS (
    SELECT series_id, min(days_before, 30) AS days, arg_min(value, days_before, 30) AS levels
    FROM nights GROUP BY series_id
), ranges AS (
    SELECT *, list_min(levels) AS low, list_max(levels) AS high FROM newest
)
SELECT series_id, low, high, days::VARCHAR AS days_before,
       [coalesce(round(99 * ((level / 2 - low / 2) / nullif(high / 2 - low / 2, 0))), 50)::INTEGER
        FOR level IN levels]::VARCHAR AS heights
FROM ranges;
