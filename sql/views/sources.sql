-- One row per source that was ever audited.
CREATE VIEW sources AS SELECT * EXCLUDE (recipes) FROM store.sources;
