-- title: A MetaSchedule database has one workload under several targets
-- category: conformance
-- severity: warning
-- advice: Keep one database per target: TVM's lookup ignores the target.
-- reads: tuning
SELECT version_id, name AS subject, count(DISTINCT hardware) > 1 AS failed,
       format('workload {} has records for {}, and TVM may pick one of the wrong target', name,
              string_agg(DISTINCT hardware, ' and ' ORDER BY hardware)) AS message
FROM store.version_parts JOIN store.task_rows USING (part_id)
WHERE is_current AND format = 'meta-schedule' AND best_cost_s IS NOT NULL
GROUP BY version_id, name;
