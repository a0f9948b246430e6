-- What is the geometric-mean change from one version of a runtime to another, over the series measured on both?
-- params: old = "%", new = "%"
SELECT a.runtime, a.runtime_version AS old, b.runtime_version AS new, count(DISTINCT a.model) AS models, count(*) AS series,
       geomean(times_worse(a.level, b.level, a.higher_is_better)) AS times_slower
FROM version_levels a JOIN version_levels b USING (series_id)
WHERE a.runtime_version LIKE $old AND b.runtime_version LIKE $new AND (a.unit IN ('s', 'fps', 'qps') OR a.unit LIKE '%/s')
  AND (a.first_at < b.first_at OR NOT contains($old || $new, '%'))
GROUP BY ALL ORDER BY ALL;
