-- Finds the new contents that were read whole although their path had results before, and counts them.
-- reads: store.versions, contents and parts; $contents, the new ones in the order in which they landed
-- gives: the temporary table rewritten_tables, for shared_rows.sql
CREATE OR REPLACE TEMP TABLE rewritten_tables AS
WITH new AS (
    SELECT unnest($contents::BIGINT[]) AS content_id, generate_subscripts($contents::BIGINT[], 1) AS place
), pairs AS (
    SELECT content_id, place, lag(content_id) OVER at_path AS previous_id, lag(place) OVER at_path AS previous_place
    FROM store.versions JOIN store.contents USING (content_id) LEFT JOIN new USING (content_id)
    WHERE kind = 'benchmark' AND status <> 'rejected'
    WINDOW at_path AS (PARTITION BY source, path ORDER BY run_id, seen_order)
), read_whole AS (
    SELECT content_id, min(part_id) AS part_id FROM store.parts SEMI JOIN new USING (content_id)
    GROUP BY content_id HAVING count(*) = 1
)
SELECT DISTINCT ON (part_id) part_id, place, previous_id
FROM pairs JOIN read_whole USING (content_id)
-- Borrowing only from what landed earlier cannot go round in a circle.
WHERE previous_id IS NOT NULL AND coalesce(previous_place, 0) < place
  AND (previous_id, part_id) NOT IN (SELECT (content_id, part_id) FROM store.parts)
ORDER BY part_id, previous_id;

SELECT count(*) FROM rewritten_tables;
