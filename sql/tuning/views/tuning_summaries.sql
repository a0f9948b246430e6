-- One row per tuning log, for its expectation suite.
-- records: Records, failed ones included.
-- tasks: Distinct tasks.
-- failed_share: Share of failed records; NULL in a log too short to tell, or with no success at all.
-- fastest_s: The lowest best cost of any task.
-- slowest_s: The highest best cost of any task.
CREATE VIEW tuning_summaries AS
WITH whole_tasks AS (  -- in a log that grew, one task has rows in several parts
    SELECT source, path, task_id, sum(trials) AS trials, sum(failed_trials) AS failed_trials,
           min(best_cost_s) AS best_cost_s
    FROM store.version_parts JOIN store.task_rows USING (part_id)
    WHERE is_current GROUP BY ALL
)
SELECT source, path, sum(trials)::BIGINT AS records, count(*) AS tasks,
       if(records >= 100 AND count(best_cost_s) > 0, sum(failed_trials) / records, NULL) AS failed_share,
       min(best_cost_s) AS fastest_s, max(best_cost_s) AS slowest_s
FROM whole_tasks
GROUP BY source, path;
