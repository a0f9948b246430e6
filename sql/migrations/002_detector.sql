-- The next run judges every series again. Until then, the old verdicts stand.
ALTER TABLE store.series_states ADD judged_as VARCHAR;
ALTER TABLE store.series_states ADD min_change DOUBLE;
ALTER TABLE store.series_states ADD recent_ratio DOUBLE;
ALTER TABLE store.series_bookmarks DROP anchor;
ALTER TABLE store.series_events RENAME anchor_to TO starting_until;
ALTER TABLE store.series_events ADD starting_level DOUBLE;
ALTER TABLE store.series_events ADD moved INTEGER;
