-- One row per graph, catalog of its framework in the zoo, and operator or attribute that the graph uses and the
-- catalog lacks. A catalog can be partial, so this does not say that the graph fails to load; runtime_impact does.
-- path: The graph.
-- catalog_path: The catalog.
-- catalog_version: The version in the catalog's path.
-- op_type: The operator.
-- attribute: The attribute as the graph writes it (in ncnn, its id); NULL if the whole operator is lacking.
-- nodes: How many nodes use it.
CREATE VIEW catalog_lacks AS
WITH catalogs AS (
    SELECT path AS catalog_path, version AS catalog_version, part_id AS catalog_id, framework
    FROM store.version_parts JOIN store.catalog_rows USING (part_id) WHERE is_current
), distinct_nodes AS (
    SELECT source, path, framework, op_type, attr_keys, count(*) AS nodes
    FROM store.version_parts JOIN store.model_rows USING (part_id) JOIN store.op_rows USING (part_id)
    WHERE is_current AND framework IN (SELECT framework FROM catalogs)
    GROUP BY ALL
), lacks AS (
    SELECT DISTINCT catalog_path, catalog_version, f.framework, f.op_type, attr_keys,
           if(o.op_type IS NULL, NULL, f.key) AS attribute
    FROM (SELECT *, unnest(list_append(attr_keys, NULL)) AS key FROM (SELECT DISTINCT framework, op_type, attr_keys FROM distinct_nodes)) f
    JOIN catalogs c USING (framework)
    LEFT JOIN store.catalog_op_rows o ON o.part_id = c.catalog_id AND o.op_type = f.op_type
    LEFT JOIN store.catalog_attr_rows a ON a.part_id = c.catalog_id AND a.op_type = f.op_type AND a.key = f.key
    WHERE o.op_type IS NULL OR (o.complete AND a.key IS NULL AND f.key <> '*' AND NOT starts_with(f.key, '__'))
)
SELECT source, path, catalog_path, catalog_version, op_type, attribute, sum(nodes)::BIGINT AS nodes
FROM distinct_nodes JOIN lacks USING (framework, op_type, attr_keys)
GROUP BY ALL;
