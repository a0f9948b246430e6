-- The newest value of each series, for the 12 devices and the 200 models with the most findings.
WITH placed AS (
    SELECT s.*, f.incident_id, f.category,
           (device, runtime) AS place, (model, metric, variant, unit, kind) AS thing,
           count(*) OVER () AS total
    FROM series s
    LEFT JOIN (
        SELECT series_id, first(incident_id ORDER BY category, incident_id) AS incident_id, min(category) AS category
        FROM findings WHERE incident_id IS NOT NULL GROUP BY series_id
    ) f USING (series_id)
), devices AS (
    SELECT place FROM placed GROUP BY place ORDER BY count(incident_id) DESC, count(*) DESC, place LIMIT 12
), things AS (
    SELECT thing FROM placed SEMI JOIN devices USING (place)
    GROUP BY thing ORDER BY count(incident_id) DESC, max(last_at)::DATE DESC, thing LIMIT 200
)
SELECT series_id, model, metric, variant, device, runtime, unit, higher_is_better, last_value, last_at, compared,
       regressed, baseline, incident_id, category, total
FROM placed SEMI JOIN devices USING (place) SEMI JOIN things USING (thing)
ORDER BY incident_id IS NULL, model, metric, variant, series_id
LIMIT 2400;
