-- title: Every trial of a tuning task failed
-- category: conformance
-- severity: warning
-- advice: Read the error_no of its records in the tunings view, mend the builder or device, and tune again.
-- params: min_trials = 2
-- reads: tuning
WITH tasks AS (  -- a log can have very many, so those that did not fail share one row
    SELECT version_id, best_cost_s IS NULL AS failed, if(failed, task_id, 'the other tasks') AS subject,
           count(*) AS stands_for, min(workload_id) AS workload_id, min(task_name) AS name, min(hardware) AS hardware,
           sum(trials) AS trials
    FROM tuning_tasks GROUP BY ALL
)
SELECT version_id, subject, failed, stands_for,
       if(failed AND trials < $min_trials, 'note', NULL) AS severity,
       if(failed, format('{} ({}) has no usable cost after {}', coalesce(label, name), hardware, counted(trials, 'trial')),
          NULL) AS message,
       if(failed, '{n} task{s} with no successful trial in {path}', NULL) AS title
FROM tasks LEFT JOIN workloads USING (workload_id);
