-- What the last run did not check, in sentences.
WITH gaps AS (
    SELECT compares, subjects AS total, unnest(not_compared) AS gap FROM run_coverage
)
SELECT format('{:,} of {:,} {} not compared: {}', gap.subjects, total, compares, gap.reason) AS sentence FROM gaps
UNION ALL
SELECT format('The check {} is broken: {}', check_name, error) FROM checks WHERE error IS NOT NULL
UNION ALL
SELECT format('Whether it loads is not known for {}', counted(count(*), 'model file'))
FROM inventory WHERE is_newest AND loads IS NULL HAVING count(*) > 0
UNION ALL
SELECT format('No result measures {}', counted(count(DISTINCT model), 'model'))
FROM inventory ANTI JOIN scorecard USING (model) HAVING count(*) > 0
UNION ALL
SELECT format('The model changed after it was measured, for {}', counted(count(*), 'result'))
FROM scorecard WHERE stale HAVING count(*) > 0
UNION ALL
SELECT format('Skipped, since the format is not known: {}', counted(count(*), 'file'))
FROM artifacts ANTI JOIN package_files USING (source, path) WHERE status = 'skipped' HAVING count(*) > 0
ORDER BY sentence;
