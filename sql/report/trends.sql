-- The nights of those series since a time.
SELECT series_id, list(date_diff('day', $since::TIMESTAMP, night) ORDER BY night) AS days,
       list(value ORDER BY night) AS "values"
FROM (
    SELECT series_id, date_trunc('day', measured_at) AS night, median(value) AS value
    FROM points
    WHERE measured_at >= $since::TIMESTAMP AND series_id IN (SELECT unnest($series::VARCHAR[]))
    GROUP BY ALL
)
GROUP BY series_id;
