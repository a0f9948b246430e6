-- Which models use operators or attributes that a catalog in the zoo lacks? Give the catalog's path or version.
-- params: catalog = "%"
SELECT catalog_path, path, list_sort(list(concat(op_type, '.' || attribute))) AS lacking
FROM catalog_lacks WHERE catalog_path LIKE $catalog OR catalog_version = $catalog
GROUP BY catalog_path, path ORDER BY catalog_path, path;
