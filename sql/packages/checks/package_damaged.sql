-- title: A file of a model's package is damaged or gone
-- category: validation
-- severity: warning
-- advice: Restore the file, since the model may be unusable without it; or accept if that was meant.
-- reads: package, any
WITH known AS (
    SELECT source, path, arg_max(v, (from_run, model)) AS last, bool_or(until_run IS NULL) AS stands,
           bool_or(problem IS NULL) AS was_sound
    FROM store.package_versions v GROUP BY ALL
), with_model AS (
    -- A file that went with its model is no news of its own.
    SELECT DISTINCT source, file AS path
    FROM (SELECT source, path AS file, unnest(last.serves) AS path FROM known)
    SEMI JOIN (FROM store.variants WHERE until_run IS NULL) USING (source, path)
)
SELECT source, path, last.role AS subject, NOT stands OR last.problem IS NOT NULL AS is_faulty,
       if(is_faulty OR last.unread IS NULL, is_faulty, NULL) AS failed,
       CASE WHEN NOT stands THEN format('this {} file of {} is gone', replace(last.role, '_', ' '), last.model)
            WHEN is_faulty THEN format('this {} file of {} cannot be used: {}', replace(last.role, '_', ' '), last.model, last.problem)
            ELSE last.unread END AS message,
       -- A card that never parsed, or a file that only moved, keeps nobody from using the model.
       if(if(stands, last.role IN ('card', 'license') AND NOT was_sound,
             (source, last.model, last.sha256) IN (SELECT (source, model, sha256) FROM package_files)), 'note', NULL) AS severity,
       [if(stands, 'damaged', 'gone')] AS faults, concat_ws(' ', 'damaged package', source, last.model) AS cause,
       if(count(*) FILTER (is_faulty) OVER (PARTITION BY source, last.model) = 1, path || if(stands, ' is damaged', ' is gone'),
          '{n} files of ' || last.model || ' are damaged or gone') AS title
FROM known k SEMI JOIN with_model USING (source, path)
WHERE (stands OR (source, path) NOT IN (SELECT (source, path) FROM store.files))
  -- file_damaged tells of a checkpoint's config, and file_vanished of a card that held results.
  AND NOT (stands AND (source, path) IN (SELECT (source, path) FROM store.files WHERE lead_path IS NOT NULL) AND is_faulty)
  AND (stands OR (source, path) NOT IN (SELECT (source, path) FROM store.timeline WHERE format IS NOT NULL));
