-- What do the tunings that got slower cost each model?
-- params: threshold = 0.10
SELECT m.path, t.path AS log_path, hardware, sum(nodes) AS nodes, sum(nodes * (cost_s - baseline_s)) AS added_s
FROM tuning_changes t JOIN model_workloads m USING (workload_id)
WHERE ratio > 1 + $threshold AND unit_factor IS NULL GROUP BY ALL ORDER BY added_s DESC, m.path, log_path;
