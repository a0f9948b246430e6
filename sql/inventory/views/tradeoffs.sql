-- One row per latency of a variant and measure of that same variant's quality. Stale results are left out.
-- labels: What else the latency was measured with, such as a batch size.
-- latency_metric: Which time it is.
-- latency_s: Its newest value.
-- metric: The measure of quality, with its labels. It is from the same device if that has one.
-- value: Its newest value, in unit.
CREATE VIEW tradeoffs AS
WITH fresh AS MATERIALIZED (
    SELECT *, store.without_precision(variant) AS labels FROM scorecard WHERE stale IS NOT true AND kind = 'benchmark'
), qualities AS (
    SELECT * REPLACE (metric || coalesce(' [' || labels || ']', '') AS metric) FROM fresh
    WHERE coalesce(unit, '') IN ('', '%', 'score', 'ratio', 'dB') AND higher_is_better IS NOT NULL
      AND NOT regexp_matches(metric, '(?i)rtf|speed|slowdown|usage|utili[sz]ation|compression|overhead')
)
SELECT l.model, l.precision, l.model_path, l.device, l.runtime, l.labels, l.metric AS latency_metric, l.value AS latency_s,
       q.metric, q.value, q.unit, q.higher_is_better
FROM fresh l
JOIN qualities q ON q.model = l.model AND q.precision IS NOT DISTINCT FROM l.precision AND coalesce(q.model_path = l.model_path, true)
WHERE l.unit = 's' AND NOT regexp_matches(l.metric, '(?i)(^|[^a-z])(load|compil|init|start|warm|build)')
QUALIFY row_number() OVER (PARTITION BY l.series_id, q.metric, q.unit ORDER BY q.device IS DISTINCT FROM l.device,
                           q.runtime IS DISTINCT FROM l.runtime, q.measured_at DESC, q.series_id) = 1;
