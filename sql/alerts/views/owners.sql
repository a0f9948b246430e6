-- The owners that the [[owner]] blocks give to a thing. `models` lists the names that its model may go by. A rule that
-- names a device, runtime or metric does not match a thing that has none.
CREATE MACRO store.owners_of(models, its_device, its_runtime, its_metric) AS (
    SELECT list_sort(list_distinct(flatten(coalesce(list(r.owners), []))))
    FROM store.owner_rules r
    WHERE (r.model IS NULL OR list_bool_or([lower(name) GLOB lower(r.model) FOR name IN models]))
      AND (r.device IS NULL OR lower(its_device) GLOB lower(r.device))
      AND (r.runtime IS NULL OR lower(its_runtime) GLOB lower(r.runtime))
      AND (r.metric IS NULL OR lower(its_metric) GLOB lower(r.metric))
);

-- One row per standing warning or error, with its owners by path and by name.
CREATE VIEW store.finding_owners AS
WITH model_files AS (
    -- A file of a package has the owners of the variants that it serves.
    SELECT source, file AS path, list(DISTINCT model) AS models, flatten(list(DISTINCT p.owners)) AS owners
    FROM (SELECT source, path AS file, model, path FROM store.variants WHERE until_run IS NULL
          UNION ALL SELECT source, path, model, unnest(serves) FROM store.package_versions)
    JOIN (SELECT source, path, owners FROM store.places) p USING (source, path)
    GROUP BY source, file
), series_models AS (
    SELECT series_id, list(model) FILTER (until_run IS NULL) AS models FROM store.series_files GROUP BY series_id
), named AS (
    SELECT f.check_name, f.key, list_distinct(coalesce(p.owners, []) || coalesce(m.owners, [])) AS by_path,
           CASE WHEN coalesce(s.model, p.model) IS NULL THEN store.names_in(f.path) ELSE [coalesce(s.model, p.model)] END
               || coalesce(n.models, m.models, []) AS model_names,
           coalesce(s.device, p.device) AS device_name, coalesce(s.runtime, p.runtime) AS runtime_name,
           s.metric AS metric_name
    FROM store.findings f
    LEFT JOIN store.series s ON s.series_id = f.series_id
    LEFT JOIN store.places p ON p.source = f.source AND p.path = f.path
    LEFT JOIN model_files m ON m.source = f.source AND m.path = f.path AND f.series_id IS NULL
    LEFT JOIN series_models n ON n.series_id = f.series_id
    WHERE f.closed_run IS NULL AND f.severity <> 'note'
)
SELECT check_name, key, by_path || store.owners_of(model_names, device_name, runtime_name, metric_name) AS owners
FROM named;
