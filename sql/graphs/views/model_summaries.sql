-- One row per graph in the zoo, with the figures that the expectation suite judges.
-- computing_ops: Its operators, nested ones too, other than inputs, outputs and constants.
-- output_count: Its outputs.
-- repeated_outputs: Outputs whose name an earlier output has too.
-- macs_per_parameter: Multiply-accumulates per element of its weights.
CREATE VIEW model_summaries AS
SELECT g.source, g.path, g.framework, g.ops, coalesce(o.computing_ops, 0) AS computing_ops,
       json_array_length(g.outputs)::BIGINT AS output_count,
       len(g.outputs ->> '$[*].name') - list_unique(g.outputs ->> '$[*].name')::BIGINT AS repeated_outputs, g.parameters,
       g.macs / nullif(g.parameters, 0) AS macs_per_parameter
FROM store.graphs g
LEFT JOIN (SELECT part_id, count(*) AS computing_ops FROM store.op_rows
           WHERE op_kind NOT IN ('input', 'output', 'constant') GROUP BY part_id) o USING (part_id)
WHERE g.is_current;
