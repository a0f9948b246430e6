-- One row per file of a model's package and stretch of runs in which nothing about it changed.
CREATE VIEW history.package_files AS
SELECT model, source, path, role, sha256, bytes, problem, unread, settings::JSON AS settings, entries, serves, from_run,
       until_run
FROM store.package_versions;

-- One row per file that describes or serves a model. A file that several models share has a row for each.
CREATE VIEW package_files AS SELECT * EXCLUDE (from_run, until_run) FROM history.package_files WHERE until_run IS NULL;
