-- Lists the series to judge again, and forgets what was concluded about them from the day $since on.
-- Series are evidence for each other, so besides those that changed, these are all that have a point since then.
-- Reads: the store's stale_series, series and series_bookmarks.
-- Writes: the temporary table `due_series`, which save.sql drops. Deletes from store.shifts and store.series_events.
CREATE OR REPLACE TEMP TABLE due_series AS
WITH wanted AS (
    SELECT series_id FROM store.stale_series
    UNION
    SELECT series_id FROM store.series WHERE newest_at >= $since
)
SELECT (row_number() OVER (ORDER BY series_id) - 1)::INTEGER AS series, series_id,
       coalesce(mark.read_from, '-infinity')::TIMESTAMP AS read_from,
       coalesce(mark.nights_before, 0) AS nights_before,
       mark.first_at
FROM wanted
LEFT JOIN (FROM store.series_bookmarks WHERE valid_from <= $since) mark USING (series_id);

DELETE FROM store.shifts WHERE detected_at >= $since AND series_id IN (SELECT series_id FROM due_series);
DELETE FROM store.series_events WHERE event_at >= $since AND series_id IN (SELECT series_id FROM due_series);
