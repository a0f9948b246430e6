-- One row per variant of a model and stretch of runs in which nothing about it changed. See also inventory_at(run_id).
-- license_allowed: Whether [policy] licenses allows every licence that it states; NULL if there is no policy.
CREATE VIEW history.inventory AS
SELECT model, precision, source, path, label, framework, status, sha256, bytes, parameters, macs, loads, license,
       license_id, license_origin, license_statements,
       len(refused_licenses) = 0 AND if(refused_licenses IS NULL, NULL, license IS NOT NULL) AS license_allowed,
       changed_at, is_newest, lineage, version_id, from_run, until_run
FROM store.variants;

-- The inventory as it stood after a run.
CREATE MACRO inventory_at(run) AS TABLE
SELECT * EXCLUDE (from_run, until_run) FROM history.inventory WHERE from_run <= run AND coalesce(until_run > run, true);

-- One row per variant of a model: a graph or a checkpoint, also one that is damaged or only a Git LFS pointer.
-- owners: Who is mailed about it, by its path or by its model's name.
CREATE VIEW inventory AS
SELECT i.* EXCLUDE (from_run, until_run),
       list_sort(list_distinct(p.owners || store.owners_of([i.model], p.device, p.runtime, NULL::VARCHAR))) AS owners
FROM history.inventory i JOIN store.places p USING (source, path)
WHERE until_run IS NULL;
