-- A row for each model file, and for each model that only has results: what stands on it, and how its budgets are kept.
-- A result that belongs to no one file counts for every file of its model.
WITH model_files AS (
    SELECT model, source, path, precision, sha256, license, status, loads FROM inventory WHERE is_newest
), sheet_rows AS (
    SELECT row_number() OVER (ORDER BY model, source, path) AS number, * FROM (
        FROM model_files
        UNION ALL BY NAME
        SELECT DISTINCT c.model FROM scorecard c JOIN series s USING (series_id)
        SEMI JOIN store.files f ON f.source = s.source AND f.path = s.path
        WHERE c.model NOT IN (SELECT model FROM model_files))
), their_series AS (
    SELECT number, series_id FROM sheet_rows r JOIN scorecard c USING (model)
    WHERE c.model_path IS NULL OR (c.model_path = r.path AND c.model_source = r.source)
), their_files AS (
    SELECT number, source, path FROM sheet_rows
    UNION
    SELECT number, p.source, p.path FROM sheet_rows r JOIN package_files p USING (model, source) WHERE r.path IN p.serves
), facts AS (
    SELECT series_id, source, path, if(accepted, 'accepted', severity) AS fact
    FROM store.findings WHERE closed_run IS NULL AND severity <> 'note'
    UNION ALL
    SELECT series_id, source, path, CASE kept WHEN true THEN 'kept' WHEN false THEN 'broken' ELSE 'unknown' END FROM budgets
), counts AS (
    SELECT number, histogram(fact) AS facts FROM (
        SELECT number, fact FROM facts JOIN their_series USING (series_id)
        UNION ALL
        SELECT number, fact FROM facts JOIN their_files USING (source, path) WHERE series_id IS NULL)
    GROUP BY number
)
SELECT r.* EXCLUDE (number), coalesce(facts['error'], 0) AS errors, coalesce(facts['warning'], 0) AS warnings,
       coalesce(facts['accepted'], 0) AS accepted, coalesce(facts['kept'], 0) AS budgets_kept,
       coalesce(facts['broken'], 0) AS budgets_broken, coalesce(facts['unknown'], 0) AS budgets_unknown
FROM sheet_rows r LEFT JOIN counts USING (number) ORDER BY number;
