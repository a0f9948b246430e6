-- title: A file has numbers that are not understood
-- category: coverage
-- severity: note
-- advice: If they are results, map them with a [[results]] block, which `zooaudit init` proposes. Else exclude the file.
SELECT source, path, 'numbers' AS subject, true AS failed, note AS message
FROM artifacts WHERE status = 'skipped' AND contains(note, '`[[results]]`');
