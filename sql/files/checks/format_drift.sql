-- title: A tool now writes its files differently
-- category: format_drift
-- severity: warning
-- advice: See that whatever else reads these files still does, then accept.
-- reads: any
-- baseline: format
-- grows: quietly
WITH described_changes AS (
    SELECT version_id, bool_and(change = 'appeared' AND known) AS harmless,
           list(CASE change
               WHEN 'format' THEN format('the format is now {}, was {}', after, before)
               WHEN 'layout' THEN format('the layout is now {}, was {}', coalesce(after, 'none'), coalesce(before, 'none'))
               WHEN 'renamed' THEN format('{} was probably renamed to {}', before, after)
               WHEN 'retyped' THEN format('{} is now {}, was {}', field, after, before)
               ELSE field || ' ' || change END
               ORDER BY change NOT IN ('format', 'layout'), change <> 'renamed', field) AS changes,
           list(json_object('change', change, 'field', field, 'before', before, 'after', after) ORDER BY field) AS details
    FROM format_changes GROUP BY version_id
), newest_versions AS (
    SELECT version_id, true AS has_baseline FROM store.format_pairs
    UNION ALL
    SELECT version_id, false FROM store.heads
    WHERE (source, lineage) NOT IN (SELECT (source, lineage) FROM store.format_pairs JOIN store.timeline USING (version_id))
      AND content_id IN (SELECT content_id FROM store.content_fields)  -- a binary file has no fields that could drift
)
SELECT version_id, 'fields' AS subject, if(has_baseline, changes IS NOT NULL, NULL) AS failed,
       some_of(changes, 12) AS message, NOT has_baseline AS is_baseline,
       if(harmless, 'note', NULL) AS severity, 'format ' || format || ' ' || md5(changes::VARCHAR)[:12] AS cause,
       '{n} ' || replace(format, 'measurements', 'result') || ' file{s} written differently: ' || changes[1] AS title,
       json_object('changes', details) AS details
FROM newest_versions JOIN store.timeline USING (version_id) LEFT JOIN described_changes USING (version_id);
