-- One row per operator node, nested ones too, in every version of every graph.
CREATE VIEW history.ops AS
SELECT v.source, v.path, o.position, o.parent, o.name, o.op_type, o.op_kind, o.attrs::JSON AS attrs, o.output_shapes,
       o.workload_id, o.parameters, o.macs, o.producers, o.line, o.extra::JSON AS extra,
       v.version_id, v.lineage, v.version_at, v.is_current
FROM store.version_parts v JOIN store.op_rows o USING (part_id);

-- One row per top-level operator node of a graph.
CREATE VIEW ops AS
SELECT * EXCLUDE (parent, lineage, version_at, is_current) FROM history.ops WHERE is_current AND parent IS NULL;

-- One row per operator node inside a subgraph or function.
CREATE VIEW nested_ops AS
SELECT * EXCLUDE (lineage, version_at, is_current) FROM history.ops WHERE is_current AND parent IS NOT NULL;
