-- title: A series changed, and it is not known which way is better
-- category: regression
-- severity: note
-- advice: Say in the config whether more or less of this metric is better. A change for the worse then alerts.
-- params: days = 7
-- reads: results
WITH latest AS (
    FROM shifts WHERE direction = 'changed' QUALIFY detected_at = max(detected_at) OVER (PARTITION BY series_id)
)
SELECT series_id, s.version_id, s.line, s.name AS subject, 'change' AS key,
       if(s.compared, coalesce(epoch(s.last_at - c.detected_at) < $days * 86400, false), NULL) AS failed,
       CASE WHEN failed THEN format('{} changed: {} since {}', s.name, from_to(before, after, s.unit), c.first_bad_at::DATE)
            ELSE 'too little history' END AS message,
       s.metric || ' changed' AS cause, s.metric || ' changed in {n} series' AS title, c.first_bad_at AS since,
       if(failed, json_object('before', before, 'after', after, 'newest', last_value, 'unit', s.unit), NULL) AS details
FROM series s LEFT JOIN latest c USING (series_id)
WHERE s.higher_is_better IS NULL;
