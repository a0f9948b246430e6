-- Which models use operators or attributes that a built-in runtime lacks, or would not load on it for another reason?
-- params: runtime = "%"
SELECT runtime, path, list_sort(list(subject)) AS refused
FROM runtime_impact WHERE effect = 'breaks' AND runtime ILIKE $runtime
GROUP BY runtime, path ORDER BY runtime, path;
