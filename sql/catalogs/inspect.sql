-- What `zooaudit inspect` says of a catalog.
SELECT framework, operators AS catalog_ops, attributes AS catalog_attrs,
       (SELECT list(type ORDER BY type) FROM fields WHERE name = '(layout)') AS layouts
FROM catalog_summaries;
