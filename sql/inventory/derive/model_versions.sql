-- The versions that each model's file has had, oldest first.
-- reads: store.timeline, model_rows, checkpoint_rows, pointers and runs
WITH weights AS (
    SELECT content_id, weights_sha256
    FROM (SELECT part_id, weights_sha256 FROM store.model_rows UNION ALL SELECT part_id, weights_sha256 FROM store.checkpoint_rows)
    JOIN store.parts USING (part_id)
), earlier_runs AS (
    SELECT run_id, max(as_of) FILTER (finished_at IS NOT NULL) OVER (ORDER BY run_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS as_of
    FROM store.runs
)
SELECT t.source, t.lineage, t.seq, coalesce(p.target, t.sha256) AS sha256, w.weights_sha256, t.version_at,
       -- A run only knows that the file changed since the run before.
       if(t.time_source = 'run', least(r.as_of, t.version_at), t.version_at) AS not_before,
       if(t.time_source = 'run', t.run_id, NULL) AS run_id, t.commit
FROM store.timeline t
LEFT JOIN weights w USING (content_id)
LEFT JOIN store.pointers p USING (version_id)
LEFT JOIN earlier_runs r USING (run_id)
WHERE (t.kind IN ('graph', 'checkpoint') AND t.is_usable) OR p.version_id IS NOT NULL OR (t.status = 'rejected' AND t.is_current)
ORDER BY t.source, t.lineage, t.seq;
