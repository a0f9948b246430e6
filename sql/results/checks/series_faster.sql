-- title: A series got faster
-- category: regression
-- severity: note
-- advice: Nothing to do. The new level is the baseline, so undoing the speed-up alerts.
-- params: days = 7
-- reads: results
WITH latest AS (
    FROM shifts QUALIFY detected_at = max(detected_at) OVER (PARTITION BY series_id)
)
SELECT series_id, s.version_id, s.line, s.name AS subject, 'speed-up' AS key,
       if(s.compared, coalesce(is_speed_up AND epoch(s.last_at - c.detected_at) < $days * 86400, false), NULL) AS failed,
       CASE WHEN failed THEN concat('good news: ', s.name, ': ', from_to(before, after, s.unit), ' since ', c.first_bad_at::DATE)
            ELSE 'too little history' END AS message,
       c.first_bad_at AS since,
       if(failed, json_object('before', before, 'after', after, 'unit', s.unit, 'ratio', c.ratio, 'noise', c.noise), NULL) AS details
FROM series s LEFT JOIN latest c USING (series_id)
WHERE s.higher_is_better IS NOT NULL;
