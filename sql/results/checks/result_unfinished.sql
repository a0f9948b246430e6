-- title: A table of results stops in the middle of a line
-- category: validation
-- severity: warning
-- advice: See whether the job that writes it has died. If the line is whole, end it with a line break.
-- reads: benchmark
-- grows: quietly
SELECT version_id, held_line AS line, 'last line' AS subject,
       -- A line that gave no row is told by file_damaged.
       EXISTS (FROM store.parts JOIN store.measurement_rows r USING (part_id)
               WHERE parts.content_id = t.content_id AND r.line = held_line) AS failed,
       'its last line has no line end, which the file always had; it may be half written, so it does not count yet' AS message,
       'unfinished lines in ' || source AS cause, '{n} table{s} with a half-written last line' AS title
FROM store.timeline t JOIN store.folded USING (version_id)
WHERE is_current AND held_line IS NOT NULL;
