-- What `zooaudit inspect` says of a tuning log.
SELECT sum(trials)::BIGINT AS records, sum(failed_trials)::BIGINT AS failed_records, count(*) AS tasks,
       count(DISTINCT workload_id) AS neutral_workloads, sum(best_cost_s) AS best_cost_sum_s,
       list(DISTINCT hardware ORDER BY hardware) AS hardware,
       (SELECT list(type ORDER BY type) FROM fields WHERE name = '(layout)') AS layouts
FROM tuning_tasks;
