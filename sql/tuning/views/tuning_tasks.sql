-- One row per tuning task of a log, with its best trial, in every version of every file.
-- task_name: The tuner's name for the task, or its hash.
CREATE VIEW history.tuning_tasks AS
SELECT v.source, v.path, t.target, t.hardware, t.task_id, t.name AS task_name, any_value(t.args)::JSON AS args,
       t.workload_id, t.match_key, sum(t.trials)::BIGINT AS trials, sum(t.failed_trials)::BIGINT AS failed_trials,
       min(t.best_cost_s) AS best_cost_s, first(t.best_line ORDER BY t.best_cost_s, t.best_line) AS best_line,
       v.version_id, v.lineage, v.version_at, v.is_current
FROM store.version_parts v
JOIN store.task_rows t USING (part_id)
GROUP BY ALL;

-- One row per tuning task of a log, with its best trial.
CREATE VIEW tuning_tasks AS SELECT * EXCLUDE (lineage, version_at, is_current) FROM history.tuning_tasks WHERE is_current;
