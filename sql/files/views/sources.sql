-- One row per source that was audited and is not retired.
CREATE VIEW sources AS SELECT * EXCLUDE (recipes) FROM store.sources;
