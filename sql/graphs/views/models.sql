-- Each version of each graph with the runtime that judges it: its setting if that is of its framework, else the default.
CREATE VIEW store.graphs AS
SELECT v.* EXCLUDE (runtime), m.* EXCLUDE (part_id), coalesce(chosen.runtime, usual.runtime) AS runtime, p.custom_ops
FROM store.version_parts v
JOIN store.model_rows m USING (part_id)
JOIN store.places p USING (source, path)
LEFT JOIN store.runtimes chosen ON chosen.runtime = p.target_runtime AND chosen.framework = m.framework
LEFT JOIN (FROM store.runtimes WHERE is_default) usual ON usual.framework = m.framework;

-- The faults that each runtime finds in each version of a graph, except in the operators that custom_ops names.
CREATE VIEW store.graph_causes AS
SELECT g.version_id, g.source, g.path, g.lineage, g.is_current, c.* EXCLUDE (part_id),
       c.runtime IS NOT DISTINCT FROM g.runtime AS is_own
FROM store.graphs g JOIN store.causes c USING (part_id)
WHERE c.custom_op IS NULL OR NOT list_contains(g.custom_ops, c.custom_op);

-- One row per version of a graph or checkpoint, past and present, judged by today's settings.
-- framework: mxnet, ncnn, pnnx, onnx, tflite or openvino; for a checkpoint safetensors, gguf or pytorch.
-- ops: Top-level operators; NULL for a checkpoint.
-- loads: Whether the runtime would load it, wrappers aside; NULL where that cannot be told.
-- runtime: The built-in runtime that judged it.
-- refusals: What keeps it from loading; model_faults has the details.
CREATE VIEW history.models AS
WITH verdicts AS (
    SELECT version_id, list(subject ORDER BY subject) FILTER (refused) AS refusals,
           bool_or(code = 'unjudged_op') AS unsure
    FROM store.graph_causes WHERE is_own GROUP BY version_id
)
SELECT g.source, g.path, g.framework, g.ops, g.parameters, g.macs,
       CASE WHEN v.refusals IS NOT NULL THEN false
            WHEN g.runtime IS NOT NULL AND j.part_id IS NOT NULL AND v.unsure IS NOT true THEN true END AS loads,
       g.runtime, coalesce(v.refusals, []) AS refusals, g.unknown_reason, g.inputs::JSON AS inputs,
       g.outputs::JSON AS outputs, g.format, g.written_by, g.opset, g.weights_sha256, g.weights_bytes, g.model,
       g.extra::JSON AS extra, g.version_id, g.lineage, g.version_at, g.is_current
FROM store.graphs g LEFT JOIN store.judged j USING (part_id) LEFT JOIN verdicts v USING (version_id)
UNION ALL BY NAME
SELECT source, path, framework, parameters, []::VARCHAR[] AS refusals, 'a checkpoint has no graph' AS unknown_reason,
       format, weights_sha256, weights_bytes, file_type, model, version_id, lineage, version_at, is_current
FROM store.checkpoints;

-- One row per graph or checkpoint in the zoo as it stands.
CREATE VIEW models AS
SELECT * EXCLUDE (lineage, version_at, is_current) FROM history.models WHERE is_current;

-- One row per thing in a version of a graph that its runtime refuses, or loads and gets wrong.
CREATE VIEW history.model_faults AS
SELECT source, path, runtime, code, subject, refused, severity, message, nodes, node_names, line,
       version_id, lineage, is_current
FROM store.graph_causes WHERE is_own;

-- One row per thing in a graph that its runtime refuses, or loads and gets wrong.
CREATE VIEW model_faults AS
SELECT * EXCLUDE (lineage, is_current) FROM history.model_faults WHERE is_current;
