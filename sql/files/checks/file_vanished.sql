-- title: A file vanished, or is no longer an artifact
-- category: coverage
-- severity: warning
-- advice: Put it back, or accept if it went on purpose; its history stays either way.
-- reads: any
-- baseline: presence
WITH newest AS (
    FROM store.timeline
    QUALIFY row_number() OVER (PARTITION BY source, lineage ORDER BY kind IS NULL AND NOT is_current, seq DESC) = 1
), moved AS (
    SELECT n.version_id, min(t.path) AS new_path
    FROM newest n JOIN store.timeline t USING (sha256)
    WHERE NOT n.is_present AND t.is_current GROUP BY ALL
)
SELECT n.version_id, s.path, 'file' AS subject, f.version_id IS NULL OR s.path IS NOT NULL AS failed,
       CASE WHEN s.path IS NOT NULL THEN format('it is in no known format, and {} before it was {}', n.path, n.format)
            WHEN new_path IS NOT NULL THEN 'gone from here; the same content is at ' || new_path
            WHEN n.is_present THEN format('it was {}, and is now in no known format', n.format)
            ELSE format('this {} file is gone', n.format) END AS message,
       if(new_path IS NULL OR s.path IS NOT NULL, NULL, 'note') AS severity,
       if(n.is_present OR s.path IS NOT NULL, NULL, 'vanished from ' || n.source) AS cause,
       CASE WHEN s.path IS NOT NULL THEN s.path || ' is not recognised'
            WHEN n.is_present THEN n.path || ' is no longer recognised'
            ELSE '{n} file{s} vanished from ' || n.source END AS title
FROM newest n
LEFT JOIN store.files f USING (source, path)
LEFT JOIN moved m ON m.version_id = n.version_id
LEFT JOIN store.skipped_successors s ON s.version_id = n.version_id
WHERE (n.is_current OR n.status <> 'rejected' OR n.seq > 1)  -- a file that never was readable is no loss
  AND n.format IS NOT NULL
  AND f.lead_path IS NULL  -- a shard that led its model until the index came
  AND ((n.is_current AND s.path IS NULL)
       OR n.version_id NOT IN (SELECT version_id FROM store.accepted_versions WHERE aspect = 'presence'));
