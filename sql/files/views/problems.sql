-- One row per defect inside a file, in every version of every file.
CREATE VIEW history.problems AS
SELECT v.source, v.path, p.line, p.code, p.message, p.pointer, p.text, p.severity, p.partial, p.companion,
       v.version_id, v.lineage, v.version_at, v.is_current
FROM store.version_parts v
JOIN store.problem_rows p USING (part_id);

-- One row per defect inside a file.
CREATE VIEW problems AS SELECT * EXCLUDE (lineage, version_at, is_current) FROM history.problems WHERE is_current;
