-- title: A file is archived
-- category: coverage
-- severity: note
-- advice: Restore it from the archive, or exclude it. What landed from it before is kept.
SELECT source, path, 'file' AS subject, true AS failed, 'archived, so not read' AS message
FROM artifacts a
WHERE starts_with(note, 'it is archived')
   OR EXISTS (FROM problems p WHERE p.version_id = a.version_id AND p.code = 'archived');
