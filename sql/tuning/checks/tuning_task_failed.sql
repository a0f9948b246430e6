-- title: Every trial of a tuning task failed
-- category: conformance
-- severity: warning
-- advice: Read the error_no of its records in the tunings view, mend the builder or device, and tune again.
-- params: min_trials = 2
-- reads: tuning
WITH tasks AS (
    SELECT version_id, task_id, min(workload_id) AS workload_id, min(task_name) AS name, min(hardware) AS hardware,
           sum(trials) AS trials, min(best_cost_s) AS best_cost_s
    FROM tuning_tasks GROUP BY ALL
)
SELECT version_id, task_id AS subject, best_cost_s IS NULL AS failed,
       if(failed AND trials < $min_trials, 'note', NULL) AS severity,
       if(failed, format('{} ({}) has no usable cost after {}', coalesce(label, name), hardware, counted(trials, 'trial')),
          NULL) AS message,
       if(failed, '{n} task{s} with no successful trial in {path}', NULL) AS title
FROM tasks LEFT JOIN workloads USING (workload_id);
