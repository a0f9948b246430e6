-- The files in the zoo that are a model, or may be one that could not be read.
-- reads: store.files, timeline, problem_rows, metadata_rows, pointers, precisions() and models
WITH unusable AS (
    SELECT version_id, bool_or(code IN ('unreadable', 'being_written', 'worker_died', 'reader_crashed', 'over_limit',
                                        'dangerous_import')) AS may_be_sound,
           max(try_cast(regexp_extract(text, '\nsize (\d+)', 1) AS BIGINT)) FILTER (code = 'lfs_pointer') AS target_bytes
    FROM store.version_parts JOIN store.problem_rows USING (part_id)
    WHERE is_current AND status = 'rejected' GROUP BY version_id
), current_parts AS (
    SELECT version_id, part_id FROM store.version_parts WHERE is_current AND kind IN ('graph', 'checkpoint')
), stated AS (
    SELECT version_id, map_from_entries(list((key, value))) AS license_keys
    FROM (SELECT version_id, key, min(value) AS value FROM current_parts JOIN store.metadata_rows USING (part_id)
          WHERE regexp_full_match(key, '(?i)(.*[._/ ])?licen[cs]e([._]name)?') AND value IS NOT NULL GROUP BY ALL)
    GROUP BY version_id
), companions AS (
    -- Two models can name one file of weights, and only one of them is its lead file.
    SELECT source, lead_path, path FROM store.files WHERE lead_path IS NOT NULL
    UNION
    SELECT source, path, regexp_replace(path, '[^/]*$', '') || unnest(named) FROM store.files WHERE named IS NOT NULL
), companion_sizes AS (
    SELECT source, c.lead_path AS path, sum(coalesce(u.target_bytes, f.size))::BIGINT AS bytes, list(c.path) AS paths
    FROM companions c JOIN store.files f USING (source, path) LEFT JOIN unusable u USING (version_id)
    WHERE c.path <> c.lead_path GROUP BY ALL
)
SELECT t.source, t.path, t.lineage, t.version_id, t.seq, t.model, t.kind, t.format, m.framework,
       if(p.version_id IS NULL, t.status, 'pointer') AS status, coalesce(p.target, t.sha256) AS sha256,
       if(p.version_id IS NULL OR t.format IS NOT NULL, t.size, u.target_bytes) + coalesce(c.bytes, 0) AS bytes,
       coalesce(c.paths, []) AS companions, m.parameters, m.macs,
       if(t.status = 'rejected' AND p.version_id IS NULL AND NOT u.may_be_sound, false, m.loads) AS loads,
       y.precision, s.license_keys
FROM store.timeline t
LEFT JOIN models m USING (version_id)
LEFT JOIN unusable u USING (version_id)
LEFT JOIN store.pointers p USING (version_id)
LEFT JOIN store.precisions((SELECT list(version_id) FROM current_parts)) y USING (version_id)
LEFT JOIN stated s USING (version_id)
LEFT JOIN companion_sizes c ON c.source = t.source AND c.path = t.path
WHERE t.is_current AND (m.version_id IS NOT NULL OR (t.status = 'rejected' AND coalesce(t.kind, 'graph') IN ('graph', 'checkpoint')))
ORDER BY t.source, t.path;
