-- One row per input and output of every version of every graph.
-- direction: input or output.
-- position: Its number among the inputs, or among the outputs, from 0.
-- name: The name by which a caller gives or takes it.
-- dtype: Type of its elements, as NumPy names it; NULL if unknown. ONNX's other types read like seq(float).
-- shape: Per axis, its size, or its name if it is open, or ? if it has neither. NULL if unknown; inferred for an output that states none.
-- sizes: The same as numbers, with NULL for an open axis.
CREATE VIEW history.model_io AS
WITH sides AS (
    SELECT part_id, 'input' AS direction, inputs AS listed FROM store.model_rows
    UNION ALL
    SELECT part_id, 'output', outputs FROM store.model_rows
), stated AS (
    SELECT part_id, direction, generate_subscripts(terminals, 1)::INTEGER - 1 AS position, unnest(terminals) AS terminal
    FROM (SELECT *, from_json(listed, '[{"name": "VARCHAR", "dtype": "VARCHAR", "shape": ["BIGINT"], "axes": ["VARCHAR"]}]')
                        AS terminals
          FROM sides)
), inferred AS (
    SELECT part_id, 'output' AS direction, r.name, any_value(o.output_shapes[r.port + 1]) AS sizes
    FROM store.output_rows r JOIN store.op_rows o USING (part_id, position)
    GROUP BY ALL
), sized AS (
    SELECT s.*, coalesce(s.terminal.shape, i.sizes) AS sizes
    FROM stated s
    LEFT JOIN inferred i ON i.part_id = s.part_id AND i.direction = s.direction AND i.name = s.terminal.name
)
SELECT v.source, v.path, s.direction, s.position, s.terminal.name AS name, s.terminal.dtype AS dtype,
       [coalesce(size::VARCHAR, s.terminal.axes[axis], '?') FOR size, axis IN s.sizes] AS shape, s.sizes,
       v.version_id, v.lineage, v.version_at, v.is_current
FROM store.version_parts v JOIN sized s USING (part_id);

-- One row per input and output of a graph.
CREATE VIEW model_io AS
SELECT * EXCLUDE (lineage, version_at, is_current) FROM history.model_io WHERE is_current;
