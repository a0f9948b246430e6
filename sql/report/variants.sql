-- The variants of each model, rejected ones included, with how many of their convolutions some log has tuned.
WITH tuned AS (
    SELECT version_id, sum(nodes) AS convs,
           sum(if(workload_id IN (SELECT workload_id FROM tuned_workloads), nodes, 0)) AS convs_tuned
    FROM model_workloads WHERE is_conv
    GROUP BY version_id HAVING count(workload_id) > 0
)
SELECT i.model, i.path, i.precision, i.framework, i.status, i.bytes, i.parameters, i.macs, m.ops, m.unknown_reason, i.loads,
       m.runtime, m.refusals, i.license, i.license_allowed, i.owners, i.changed_at, i.is_newest, convs, convs_tuned,
       count(*) OVER () AS total
FROM inventory i LEFT JOIN models m USING (version_id) LEFT JOIN tuned USING (version_id)
ORDER BY i.loads IS NOT false, i.is_newest DESC, i.model, i.path LIMIT 20000;
