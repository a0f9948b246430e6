-- title: Results are dated in the future
-- category: validation
-- severity: warning
-- advice: Mend the date, or the clock that wrote it. Until then such a result counts only if its series got no other with it.
-- reads: results
-- grows: quietly
WITH files AS (
    SELECT version_id, source, path FROM store.timeline WHERE is_current AND kind IN ('benchmark', 'profile')
), misdated AS (
    -- The rows that a file kept while it grew belong to its earlier versions.
    SELECT source, path, count(*) AS results, min(line) AS line, max(stated_at) AS stated_at
    FROM store.misdated_results JOIN store.timeline t USING (version_id)
    WHERE NOT EXISTS (FROM store.timeline later JOIN store.folded USING (version_id)
                      WHERE later.source = t.source AND later.path = t.path AND later.seq > t.seq AND NOT adds_only)
    GROUP BY ALL
)
SELECT version_id, line, path AS subject, 'misdated' AS key, results IS NOT NULL AS failed,
       format('{}: {} dated in the future, up to {}', path, counted(results, 'result'), stated_at::DATE) AS message,
       'dates in the future in ' || source AS cause, 'Results dated in the future in {n} file{s}' AS title
FROM files LEFT JOIN misdated USING (source, path);
