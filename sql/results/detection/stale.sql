-- Gives the next batch of stale series (scan_stale), from those in $series_ids unless that is NULL, then whether there
-- is one. Batches bound the memory that a long history needs.

CREATE OR REPLACE TEMP TABLE scan_stale AS
WITH stale AS (
    SELECT series_id, min(coalesce(since, '-infinity'))::DATE AS since
    FROM store.stale_series
    WHERE $series_ids::VARCHAR[] IS NULL OR series_id IN (SELECT unnest($series_ids::VARCHAR[]))
    GROUP BY series_id
    LIMIT 2500
)
SELECT stale.series_id, since,
       if(series.higher_is_better, -1, 1) AS sign,
       coalesce(mark.read_from, '-infinity')::TIMESTAMP AS read_from,
       coalesce(mark.nights_before, 0) AS nights_before,
       mark.first_at AS saved_first_at,
       mark.anchor AS saved_anchor
FROM stale
LEFT JOIN store.series USING (series_id)
LEFT JOIN store.series_bookmarks AS mark ON mark.series_id = stale.series_id AND since >= mark.valid_from;

SELECT EXISTS (FROM scan_stale);
