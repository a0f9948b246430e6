-- The files that describe or serve each model.
SELECT model, path, role, coalesce(problem, unread) AS problem FROM package_files ORDER BY model, path LIMIT 20000;
