-- The models, those that do not load first, with how many of their convolutions some log has tuned.
WITH shown AS (
    SELECT version_id, path, framework, ops, parameters, macs, loads, refusals, count(*) OVER () AS total
    FROM models ORDER BY loads IS NOT false, path LIMIT 1000
), coverage AS (
    SELECT version_id, sum(nodes) AS convs,
           sum(if(workload_id IN (SELECT workload_id FROM tuned_workloads), nodes, 0)) AS convs_tuned
    FROM model_workloads SEMI JOIN shown USING (version_id)
    WHERE is_conv
    GROUP BY version_id HAVING count(workload_id) > 0
)
FROM shown LEFT JOIN coverage USING (version_id)
ORDER BY loads IS NOT false, path;
