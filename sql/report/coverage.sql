-- What was compared with its own past, and why not the rest.
SELECT check_name, compares, compared, subjects, not_compared FROM run_coverage WHERE subjects > 0 ORDER BY check_name;
