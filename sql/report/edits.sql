-- The last ten edits of each variant's graph, each in a sentence.
SELECT i.model, e.path, e.version_at, e.commit,
       coalesce(e.summary, nullif(array_to_string(e.changes[:3], '; '), ''), 'the same graph in another file') AS summary
FROM model_edits e JOIN (SELECT DISTINCT model, source, lineage FROM inventory) i USING (source, lineage)
QUALIFY row_number() OVER (PARTITION BY e.source, e.lineage ORDER BY e.seq DESC) <= 10
ORDER BY e.version_at DESC, e.path LIMIT 10000;
