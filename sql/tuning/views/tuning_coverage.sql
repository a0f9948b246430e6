-- The convolutions and dense layers of each graph's content, nested ones too. One that no output depends on has no
-- workload and no MACs, and is left out.
-- nodes: How many nodes have this workload.
-- is_conv: It is a convolution of any kind, not a dense layer.
CREATE VIEW store.layers AS
SELECT content_id, workload_id, op_kind IN ('conv', 'depthwise_conv', 'deconv') AS is_conv, count(*) AS nodes
FROM store.op_rows JOIN store.parts USING (part_id)
WHERE workload_id IS NOT NULL OR (op_kind IN ('conv', 'depthwise_conv', 'deconv') AND macs IS DISTINCT FROM 0)
GROUP BY ALL;

-- One row per graph and workload that it uses. Convolutions whose shapes are unknown share a row with no workload_id.
CREATE VIEW model_workloads AS
SELECT v.source, v.path, l.workload_id, l.is_conv, l.nodes, v.version_id
FROM store.timeline v JOIN store.layers l USING (content_id)
WHERE v.is_current;

-- The tasks of the logs as they stand, once per part.
CREATE VIEW store.current_tasks AS
SELECT v.source, v.path, v.format, t.* FROM store.version_parts v JOIN store.task_rows t USING (part_id) WHERE v.is_current;

-- The hardware that models can be looked up for. Ansor and MetaSchedule name most workloads only by a hash.
CREATE VIEW store.tuned_hardware AS SELECT DISTINCT hardware FROM store.current_tasks WHERE workload_id IS NOT NULL;

-- One row per model that has convolutions and per target of each log. That is models times logs, so filter it on
-- model_path or log_path, or ask hardware_coverage.
-- model_path: Path of the graph.
-- log_path: Path of the tuning log.
-- convs: The model's convolutions, nested and transposed ones included.
-- convs_tuned: Those with a successful record for this target in this log; NULL if no convolution's shape is
--   known, or if the log names its workloads only by a hash.
-- tuned_s: A partial sum, not a latency: the best cost of each tuned convolution, once per node; NULL if none is tuned.
-- convs_unknown: Convolutions that cannot be looked up, because their shapes are unknown; input_shapes settles that.
-- model_source: Source of the graph.
-- log_source: Source of the tuning log.
CREATE VIEW tuning_coverage AS
-- Grouping a union, unlike an outer join, lets DuckDB push any filter on the paths down to both scans.
SELECT model_path, log_path, target, max(convs) AS convs,
       if(max(convs) = max(convs_unknown) OR bool_or(is_opaque), NULL, coalesce(max(convs_tuned), 0)) AS convs_tuned,
       max(tuned_s) AS tuned_s, max(convs_unknown) AS convs_unknown, hardware, model_source, log_source
FROM (
    FROM (
        SELECT source AS model_source, path AS model_path, sum(nodes)::BIGINT AS convs,
               sum(if(workload_id IS NULL, nodes, 0))::BIGINT AS convs_unknown
        FROM model_workloads WHERE is_conv GROUP BY ALL
    ), (
        SELECT source AS log_source, path AS log_path, target, hardware,
               bool_and(workload_id IS NULL AND format <> 'autotvm') AS is_opaque
        FROM store.current_tasks GROUP BY ALL
    )
    UNION ALL BY NAME
    SELECT m.source AS model_source, m.path AS model_path, t.source AS log_source, t.path AS log_path, target, hardware,
           sum(nodes)::BIGINT AS convs_tuned, sum(nodes * cost_s) AS tuned_s
    FROM model_workloads m
    JOIN (
        SELECT source, path, target, hardware, workload_id, min(best_cost_s) AS cost_s
        FROM store.current_tasks WHERE best_cost_s IS NOT NULL GROUP BY ALL
    ) t USING (workload_id)
    WHERE is_conv
    GROUP BY ALL
)
GROUP BY model_source, model_path, log_source, log_path, target, hardware;

-- One row per workload and hardware that any log tunes it for, with the best of all their records.
-- path: The log that has the best record.
CREATE VIEW tuned_workloads AS
SELECT hardware, workload_id, min(best_cost_s) AS best_cost_s,
       unnest(arg_min({source: source, path: path, best_line: best_line}, (best_cost_s, source, path, best_line)))
FROM store.current_tasks
WHERE best_cost_s IS NOT NULL AND workload_id IS NOT NULL
GROUP BY hardware, workload_id;

-- One row per workload of each model and per hardware that the zoo has a log for.
-- best_cost_s: The lowest cost in any log; NULL if it is untuned there.
CREATE VIEW model_tunings AS
SELECT m.source, m.path, h.hardware, m.workload_id, m.is_conv, m.nodes, t.best_cost_s
FROM model_workloads m
CROSS JOIN store.tuned_hardware h
LEFT JOIN tuned_workloads t USING (hardware, workload_id);

-- One row per model that has convolutions and per hardware, taking all logs for that hardware together.
-- convs: The model's convolutions, nested and transposed ones included.
-- convs_tuned: Those with a successful record in some log; NULL if no convolution's shape is known.
-- tuned_s: A partial sum, not a latency: the best cost of each tuned convolution, once per node; NULL if none is tuned.
-- convs_unknown: Convolutions that cannot be looked up, because their shapes are unknown; input_shapes settles that.
CREATE VIEW hardware_coverage AS
SELECT source, path, hardware, sum(nodes)::BIGINT AS convs,
       sum(if(best_cost_s IS NULL, 0, nodes)) FILTER (workload_id IS NOT NULL)::BIGINT AS convs_tuned,
       sum(nodes * best_cost_s) AS tuned_s, sum(if(workload_id IS NULL, nodes, 0))::BIGINT AS convs_unknown
FROM model_tunings WHERE is_conv
GROUP BY source, path, hardware;

-- One row per hardware and workload that models use and no log tunes for it: what to tune next.
-- macs: Multiply-accumulates of all those nodes, which is what tuning it would cover.
-- models: Graphs that use it.
-- nodes: Their nodes that have it.
-- such_as: Path of one of those graphs.
CREATE VIEW untuned_workloads AS
SELECT h.hardware, w.label, u.nodes * w.macs::DOUBLE AS macs, u.models, u.nodes, u.such_as, w.op, u.workload_id
FROM (
    SELECT workload_id, count(*) AS models, sum(nodes)::BIGINT AS nodes, min(path) AS such_as
    FROM model_workloads GROUP BY workload_id
) u
JOIN store.workload_rows w USING (workload_id)
CROSS JOIN store.tuned_hardware h
ANTI JOIN tuned_workloads t ON t.hardware = h.hardware AND t.workload_id = u.workload_id;

-- For each workload, how many graphs use it, and the ten that use it most.
CREATE VIEW store.workload_users AS
SELECT workload_id, count(*) AS models, arg_min({path: path, nodes: nodes}, (-nodes, path, source), 10) AS users
FROM model_workloads GROUP BY workload_id;

-- " and 2 more models" when there are more than were named.
CREATE MACRO store.more_models(models, named) AS if(models > named, ' and ' || counted(models - named, 'more model'), '');
