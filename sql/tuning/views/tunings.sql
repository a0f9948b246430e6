-- One row per tuning record, in every version of every file.
-- failed: The trial gave no usable cost.
-- task_name: The tuner's name for the task, or its hash.
CREATE VIEW history.tunings AS
SELECT v.source, v.path, r.line, t.target, t.hardware, t.task_id, t.name AS task_name, t.args::JSON AS args,
       t.workload_id, r.cost_s, r.cost_s IS NULL AS failed, r.error_no, r.repeats, r.trial_s, r.measured_at,
       r.config_index, r.config::JSON AS config, r.extra::JSON AS extra,
       v.version_id, v.lineage, v.version_at, v.is_current
FROM store.version_parts v
JOIN store.task_rows t USING (part_id)
JOIN store.tuning_rows r USING (part_id, task);

-- One row per tuning record.
CREATE VIEW tunings AS SELECT * EXCLUDE (lineage, version_at, is_current) FROM history.tunings WHERE is_current;
