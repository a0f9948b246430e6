-- One row per release, which is a named run. inventory_at(run_id) has its models.
CREATE VIEW releases AS SELECT * EXCLUDE (state) FROM store.releases;
