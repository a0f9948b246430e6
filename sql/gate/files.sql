-- The files that the change adds, edits or removes.
-- reads: base_files, store.files
SELECT path, CASE WHEN old.path IS NULL THEN 'added' WHEN new.path IS NULL THEN 'removed' ELSE 'edited' END AS change
FROM base_files old FULL JOIN store.files new USING (source, path)
WHERE old.path IS NULL OR new.path IS NULL OR old.sha256 IS DISTINCT FROM new.sha256
ORDER BY path;
