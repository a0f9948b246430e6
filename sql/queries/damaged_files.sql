-- Which files were rejected or only partly read, and why?
SELECT a.path, a.status, count(p.code) AS problems, min(p.line) AS first_line,
       first(p.message ORDER BY p.severity = 'note', p.line) AS first_problem
FROM artifacts a LEFT JOIN problems p USING (version_id)
WHERE a.status IN ('rejected', 'partial') GROUP BY a.source, a.path, a.status ORDER BY a.path;
