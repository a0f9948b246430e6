-- Puts every version in its place in its lineage. The order depends on the data alone, not on when it arrived.
DELETE FROM store.timeline;

INSERT INTO store.timeline BY NAME
WITH versions AS (
    -- What a branch has now is its path's last version, also after a forced push or a commit with a wrong clock.
    SELECT v.*, v.commit IS NOT NULL AND f.version_id IS NOT NULL AS is_tip,
           if(is_tip, max(seen_at) OVER (PARTITION BY source, path), seen_at) AS ranked_at
    FROM store.versions v LEFT JOIN store.files f USING (source, path, version_id)
)
SELECT v.version_id, v.source, v.path, p.lineage,
       row_number() OVER (
           PARTITION BY v.source, p.lineage
           ORDER BY p.dated_at, p.version_key, v.ranked_at, v.is_tip, v.seen_order, v.path
       ) AS seq,
       p.version, coalesce(r.measured_at, p.dated_at, v.seen_at) AS version_at,
       CASE WHEN r.measured_at IS NOT NULL THEN 'record' WHEN p.dated_at IS NOT NULL THEN 'path'
            WHEN v.commit IS NOT NULL THEN 'commit' ELSE 'run' END AS time_source,
       v.commit, v.run_id, coalesce(f.version_id = v.version_id, false) AS is_current, f.path IS NOT NULL AS is_present,
       c.status = 'ok' OR (c.status = 'partial' AND c.kind <> 'profile') AS is_usable,
       c.content_id, v.sha256, v.size, c.kind, c.format, c.status, c.reader_version, c.comparable_since,
       p.model, p.device, p.runtime, p.runtime_version, p.host, p.labels
FROM versions v
JOIN store.contents c USING (content_id)
JOIN store.places p USING (source, path)
LEFT JOIN store.files f USING (source, path)
LEFT JOIN (SELECT content_id, measured_at FROM store.profile_rows JOIN store.parts USING (part_id)) r USING (content_id);
