-- title: No file of a source is understood
-- category: coverage
-- severity: warning
-- advice: See that it is the right folder; `zooaudit inspect FILE` says why a file is skipped.
WITH contents AS (
    SELECT source, count(*) AS files, count(*) FILTER (version_id IS NULL) AS skipped FROM store.files GROUP BY source
)
SELECT source, source AS subject,
       -- file_damaged reports a source with only damaged files, and file_vanished one that lost its artifacts.
       -- A source that holds Git LFS pointers is understood.
       if(trouble IS NULL, coalesce(skipped > 0, true) AND source NOT IN (SELECT source FROM store.timeline WHERE is_usable)
                           AND source NOT IN (SELECT source FROM store.pointers WHERE is_current),
          NULL) AS failed,
       CASE WHEN trouble IS NOT NULL THEN 'the source could not be read'
            WHEN files IS NULL THEN format('source {} has no files, so nothing was audited', source)
            ELSE format('source {} has {} and none is understood, so nothing was audited', source, counted(files, 'file'))
       END AS message,
       'Nothing in source ' || source || ' was audited' AS title
FROM store.sources LEFT JOIN contents USING (source);
