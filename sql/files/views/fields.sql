-- One row per field that the writing tool put in a file, in every version of every file.
CREATE VIEW history.fields AS
SELECT v.source, v.path, v.format, f.name, f.type, f.known, f.example,
       v.version_id, v.lineage, v.version_at, v.is_current
FROM store.version_parts v
JOIN store.field_rows f USING (part_id)
QUALIFY row_number() OVER (PARTITION BY v.version_id, f.name, f.type ORDER BY f.example) = 1;

-- One row per field that the writing tool put in a file.
CREATE VIEW fields AS SELECT * EXCLUDE (lineage, version_at, is_current) FROM history.fields WHERE is_current;
