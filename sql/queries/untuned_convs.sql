-- Which convolutions of a model are untuned on some hardware? The largest come first.
-- params: path = "%", hardware = "%", top = 100
SELECT path, hardware, label, nodes, nodes * macs::DOUBLE AS all_macs
FROM model_tunings JOIN workloads USING (workload_id)
WHERE is_conv AND best_cost_s IS NULL AND path LIKE $path AND hardware LIKE $hardware
ORDER BY all_macs DESC, path, hardware, label LIMIT $top;
