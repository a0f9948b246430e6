-- The models, those in trouble first, with how many of their convolutions some log has tuned.
WITH shown AS (
    SELECT version_id, path, framework, ops, parameters, macs, unknown_reason, loads, runtime, refusals, incident_id,
           count(*) OVER () AS total
    FROM models
    LEFT JOIN (SELECT version_id, min(incident_id) AS incident_id FROM findings GROUP BY ALL) USING (version_id)
    ORDER BY loads IS NOT false, incident_id IS NULL, path LIMIT 1000
), coverage AS (
    SELECT version_id, sum(nodes) AS convs,
           sum(if(workload_id IN (SELECT workload_id FROM tuned_workloads), nodes, 0)) AS convs_tuned
    FROM model_workloads SEMI JOIN shown USING (version_id)
    WHERE is_conv
    GROUP BY version_id HAVING count(workload_id) > 0
)
FROM shown LEFT JOIN coverage USING (version_id)
ORDER BY loads IS NOT false, incident_id IS NULL, path;
