-- The last run that finished, with what it could not compare: a count for each reason, the largest first.
WITH gaps AS (
    SELECT check_name, compares, unnest(not_compared, recursive := true) FROM run_coverage
    UNION ALL
    SELECT check_name, compares, 'other reasons',
           subjects - compared - coalesce(list_sum([each.subjects FOR each IN not_compared]), 0)
    FROM run_coverage
)
SELECT run_id, as_of, compared, subjects, files_seen, coalesce(reasons, []),
       (SELECT count(*) FROM checks WHERE compares IS NULL AND compared < subjects) AS undecided, next_due_at,
       (SELECT list((subjects, compares, reason) ORDER BY subjects DESC, check_name, reason) FROM gaps WHERE subjects > 0)
FROM store.runs WHERE finished_at IS NOT NULL ORDER BY run_id DESC LIMIT 1;
