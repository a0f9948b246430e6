-- title: Files are Git LFS pointers
-- category: coverage
-- severity: note
-- advice: To have their content checked, audit a checkout after `git lfs pull`.
-- reads: any
SELECT source, 'Git LFS pointers' AS subject, source AS key, true AS failed, count(*) AS size,
       format('{} in place of files, whose content is not checked: {}',
              counted(count(*), 'Git LFS pointer'), some_of(list(path ORDER BY path), 3)) AS message
FROM store.pointers WHERE is_current GROUP BY source;
