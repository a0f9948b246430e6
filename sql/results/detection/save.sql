-- Stores what the detector concluded.
-- Reads: the Arrow tables new_shifts, new_events, new_states and new_bookmarks; store.points; and
-- `due_series`, which it drops.
-- Writes: the store's shifts, series_events, series_states and series_bookmarks. Empties store.stale_series.
INSERT INTO store.shifts BY NAME
SELECT series_id, n.* EXCLUDE (series) FROM new_shifts n JOIN due_series USING (series);

INSERT INTO store.series_events BY NAME
SELECT series_id, n.* EXCLUDE (series) FROM new_events n JOIN due_series USING (series);

DELETE FROM store.series_states WHERE series_id IN (SELECT series_id FROM due_series);
INSERT INTO store.series_states BY NAME
SELECT d.series_id, n.* EXCLUDE (series) REPLACE (coalesce(d.first_at, n.first_at) AS first_at),
       p.value AS last_value, p.version_id AS last_version_id, p.line AS last_line
FROM new_states n
JOIN due_series d USING (series)
JOIN store.points p ON p.series_id = d.series_id AND p.measured_at = n.last_at
WHERE p.measured_at >= (SELECT min(last_at) FROM new_states);

DELETE FROM store.series_bookmarks WHERE series_id IN (SELECT series_id FROM due_series);
INSERT INTO store.series_bookmarks BY NAME
SELECT series_id, n.window_end::DATE + 1 AS valid_from, n.read_from::DATE AS read_from, n.nights_before, s.first_at
FROM new_bookmarks n JOIN due_series USING (series) JOIN store.series_states s USING (series_id);

DELETE FROM store.stale_series;
DROP TABLE due_series;
