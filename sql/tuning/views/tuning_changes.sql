-- An aggregate: the power of 1000 by which costs changed, if at least two costs and 80% of all changed that much.
CREATE MACRO store.cost_jump(ratio) AS
if(count_if(store.thousands(ratio) <> 0) >= greatest(2, 0.8 * count(ratio)),
   pow(1000, nullif(store.thousands(quantile_disc(ratio, 0.5)), 0)), NULL);

-- The tasks of the earlier versions of each log. A version in another unit than the oldest one never becomes the baseline.
-- A task that the log still has takes its present key, because an older reader may have given it another workload.
CREATE VIEW store.past_tasks AS
WITH present_keys AS (
    SELECT version_id AS head_id, task_id, min(match_key) AS present_key, min(workload_id) AS present_workload_id
    FROM store.heads JOIN store.parts USING (content_id) JOIN store.task_rows USING (part_id)
    WHERE seq > 1 GROUP BY ALL
), tasks AS (
    SELECT head_id, part_id, is_anchor, hardware, coalesce(present_key, match_key) AS match_key,
           if(present_key IS NULL, workload_id, present_workload_id) AS workload_id, name, best_cost_s, best_line
    FROM (  -- a log that grew has the same parts in many versions
        SELECT head_id, part_id, bool_or(is_anchor) AS is_anchor
        FROM store.pasts JOIN store.parts USING (content_id) WHERE aspect = 'tuning' GROUP BY ALL
    ) JOIN store.task_rows USING (part_id) LEFT JOIN present_keys USING (head_id, task_id)
    WHERE best_cost_s IS NOT NULL
), first_costs AS (
    SELECT head_id, hardware, match_key, min(best_cost_s) AS anchor_s FROM tasks WHERE is_anchor GROUP BY ALL
), parts_in_another_unit AS (
    SELECT head_id, part_id FROM tasks JOIN first_costs USING (head_id, hardware, match_key) WHERE NOT is_anchor
    GROUP BY ALL HAVING store.cost_jump(best_cost_s / anchor_s) IS NOT NULL
)
SELECT * EXCLUDE (part_id, is_anchor) FROM tasks ANTI JOIN parts_in_another_unit USING (head_id, part_id);

-- One row per workload and hardware of each log that has an earlier version, with its best cost now and in the log's baseline.
-- subject: The workload and hardware in a few words.
-- baseline_s: The lowest cost in the earlier versions since the last accept; NULL if they lack the workload.
-- cost_s: The lowest cost now; NULL if the log has no successful trial of it any more.
-- ratio: cost_s over baseline_s.
-- line: Line of the best record now.
-- baseline_line: Line of the best record of the baseline, in the version that had it.
-- unit_factor: The power of a thousand by which the whole log jumped, probably a change of unit; else NULL.
CREATE VIEW tuning_changes AS
WITH old_and_new_tasks AS (
    SELECT version_id AS head_id, true AS is_now, hardware, match_key, workload_id, name, best_cost_s, best_line
    FROM store.heads JOIN store.parts USING (content_id) JOIN store.task_rows USING (part_id)
    WHERE best_cost_s IS NOT NULL AND version_id IN (SELECT head_id FROM store.pasts WHERE aspect = 'tuning')
    UNION ALL BY NAME
    SELECT *, false AS is_now FROM store.past_tasks
), best_costs AS (
    SELECT head_id, hardware, match_key, min(workload_id) AS workload_id, min(name) AS task_name,
           min((best_cost_s, best_line)) FILTER (is_now) AS now,
           min((best_cost_s, best_line)) FILTER (NOT is_now) AS before
    FROM old_and_new_tasks GROUP BY ALL
), unit_changes AS (
    SELECT head_id, store.cost_jump(now[1] / before[1]) AS unit_factor FROM best_costs WHERE before IS NOT NULL GROUP BY head_id
)
SELECT v.source, v.path, b.hardware, b.workload_id,
       coalesce(w.label, b.task_name[:40] || ' #' || b.match_key[:6]) || ' (' || b.hardware || ')' AS subject,
       b.before[1] AS baseline_s, b.now[1] AS cost_s, b.now[1] / b.before[1] AS ratio,
       b.now[2] AS line, b.before[2] AS baseline_line,
       j.unit_factor, b.match_key, v.lineage, v.version_id
FROM best_costs b
JOIN store.timeline v ON v.version_id = b.head_id
LEFT JOIN unit_changes j USING (head_id)
LEFT JOIN store.workload_rows w USING (workload_id);
