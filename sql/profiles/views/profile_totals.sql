-- One row per profile, in every version of every file.
CREATE VIEW history.profile_totals AS
SELECT v.source, v.path, v.format, v.status, p.framework, coalesce(v.model, p.model) AS model,
       coalesce(v.device, p.device) AS device, p.iterations, p.iteration_s, p.spread, p.wall_s,
       coalesce(p.runtime_version, v.runtime_version) AS runtime_version, v.version_at AS measured_at,
       p.extra::JSON AS extra,
       v.version_id, v.lineage, v.version_at, v.is_current
FROM store.version_parts v
JOIN store.profile_rows p USING (part_id);

-- One row per profile.
CREATE VIEW profile_totals AS SELECT * EXCLUDE (lineage, version_at, is_current) FROM history.profile_totals WHERE is_current;
