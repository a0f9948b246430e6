-- One row per workload of a log and hardware, with its best cost now and in the log's baseline.
-- subject: The workload and hardware in a few words.
-- baseline_s: The lowest cost in the earlier versions since the last accept; NULL if they lack the workload.
-- cost_s: The lowest cost now; NULL if the log has no successful trial of it any more.
-- ratio: cost_s over baseline_s.
-- line: Line of the best record now.
-- baseline_line: Line of the best record of the baseline, in the version that had it.
-- has_baseline: The log has an earlier version to be compared with.
CREATE VIEW tuning_changes AS
WITH judged AS (
    SELECT version_id AS head_id, part_id, true AS is_now
    FROM store.heads JOIN store.parts USING (content_id) WHERE kind = 'tuning'
    UNION  -- a log that grew has the same parts in many versions
    SELECT head_id, part_id, false FROM store.pasts JOIN store.parts USING (content_id) WHERE aspect = 'tuning'
), best AS (
    SELECT head_id, hardware, match_key, min(workload_id) AS workload_id, min(name) AS task_name,
           min((best_cost_s, best_line)) FILTER (is_now) AS now,
           min((best_cost_s, best_line)) FILTER (NOT is_now) AS before
    FROM judged JOIN store.task_rows USING (part_id)
    WHERE best_cost_s IS NOT NULL
    GROUP BY ALL
)
SELECT v.source, v.path, b.hardware, b.workload_id,
       coalesce(w.label, b.task_name[:40] || ' #' || b.match_key[:6]) || ' (' || b.hardware || ')' AS subject,
       b.before[1] AS baseline_s, b.now[1] AS cost_s, b.now[1] / b.before[1] AS ratio,
       b.now[2] AS line, b.before[2] AS baseline_line,
       b.head_id IN (SELECT head_id FROM judged WHERE NOT is_now) AS has_baseline, b.match_key, v.lineage, v.version_id
FROM best b
JOIN store.timeline v ON v.version_id = b.head_id
LEFT JOIN store.workload_rows w USING (workload_id);
