-- Where a new part has every row of the content before it, deletes its own copies of those rows.
-- reads: rewritten_tables; store.result_parts
-- writes: store.measurement_rows and part_counts
-- gives: the temporary table repeated_rows; then each such part, oldest first, with the parts that it must borrow and the number of rows that it lost
CREATE OR REPLACE TEMP TABLE repeated_rows AS
WITH sides AS (
    SELECT part_id AS new_id, part_id, true AS is_new FROM rewritten_tables
    UNION ALL
    SELECT t.part_id, p.part_id, false FROM rewritten_tables t JOIN store.result_parts p ON p.content_id = t.previous_id
), copies AS (
    SELECT new_id, r.* EXCLUDE (part_id, line), count(*) FILTER (NOT is_new) AS old_copies,
           list_sort(coalesce(list(r.rowid) FILTER (is_new), [])) AS new_rows
    FROM sides JOIN store.measurement_rows r USING (part_id) GROUP BY ALL
)
SELECT new_id AS part_id, unnest(new_rows[:old_copies]) AS row_id
FROM copies WHERE new_id NOT IN (SELECT new_id FROM copies WHERE len(new_rows) < old_copies);

DELETE FROM store.measurement_rows WHERE rowid IN (SELECT row_id FROM repeated_rows);

UPDATE store.part_counts c SET row_count = row_count - r.rows
FROM (SELECT part_id, count(*) AS rows FROM repeated_rows GROUP BY ALL) r
WHERE r.part_id = c.part_id AND c.table_name = 'measurement_rows';

SELECT part_id, lenders, rows
FROM rewritten_tables
JOIN (SELECT part_id, count(*) AS rows FROM repeated_rows GROUP BY ALL) USING (part_id)
JOIN (SELECT content_id AS previous_id, list(part_id) AS lenders FROM store.result_parts GROUP BY ALL) USING (previous_id)
ORDER BY place;
