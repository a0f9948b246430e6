-- One row per operator in a profile, in every version of every file.
CREATE VIEW history.profiles AS
SELECT v.source, v.path, o.op_key, o.name, o.op_type, o.op_kind, o.calls, o.total_s, o.iteration_s, o.spread_s,
       o.input_shapes, o.placement, o.communication, o.scope, o.position, o.line,
       coalesce(v.model, p.model) AS model, coalesce(v.device, p.device) AS device, p.framework, o.extra::JSON AS extra,
       v.version_id, v.lineage, v.version_at, v.is_current
FROM store.version_parts v
JOIN store.profile_rows p USING (part_id)
JOIN store.profile_op_rows o USING (part_id);

-- One row per operator in a profile.
CREATE VIEW profiles AS SELECT * EXCLUDE (lineage, version_at, is_current) FROM history.profiles WHERE is_current;
