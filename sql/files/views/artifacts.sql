-- One row per version of an artifact, past and present.
-- wrappers: What was taken off before reading: gzip, bom, title, table-gutter and so on.
CREATE VIEW history.artifacts AS
SELECT t.* EXCLUDE (is_present, is_usable, comparable_since), coalesce(w.wrappers, []) AS wrappers
FROM store.timeline t
LEFT JOIN (
    SELECT content_id, list_sort(list(DISTINCT name)) AS wrappers
    FROM store.wrapper_rows JOIN store.parts USING (part_id) GROUP BY content_id
) w USING (content_id);

-- One row per file in the zoo as it stands.
-- status: ok; partial (landed, with bad parts); rejected; companion (read with a lead file); or skipped (no artifact).
CREATE VIEW artifacts AS
SELECT f.source, f.path, f.sha256, f.size, v.kind, v.format,
       coalesce(v.status, if(f.lead_path IS NULL, 'skipped', 'companion')) AS status,
       f.lead_path, f.note, v.wrappers, v.lineage, v.version, v.version_at, v.time_source, v.commit,
       v.model, v.device, v.runtime, v.labels, f.version_id
FROM store.files f LEFT JOIN history.artifacts v USING (version_id);

-- Each version with each of its parts: what joins a path to the rows that were read from it.
CREATE VIEW store.version_parts AS
SELECT t.*, p.part_id FROM store.timeline t JOIN store.parts p USING (content_id);
