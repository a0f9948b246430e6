-- title: A catalog lacks operators or attributes that models use
-- category: conformance
-- severity: note
-- advice: Do not judge models by this catalog; `zooaudit diff` with a built-in runtime lists all that it lacks.
-- reads: catalog, graph
WITH catalogs AS (
    SELECT version_id, part_id, framework
    FROM store.heads JOIN store.parts USING (content_id) JOIN store.catalog_rows USING (part_id)
    WHERE is_current
), distinct_nodes AS (
    SELECT DISTINCT framework, runtime, op_type, attr_keys
    FROM store.graphs JOIN store.op_rows USING (part_id)
    WHERE is_current AND framework IN (SELECT framework FROM catalogs)
), used AS (  -- only what the runtime has: a custom operator is no gap
    SELECT framework, op_type, NULL AS key, NULL AS name FROM distinct_nodes JOIN store.runtime_op_rows USING (runtime, op_type)
    UNION
    SELECT framework, op_type, key, name
    FROM (SELECT *, unnest(attr_keys) AS key FROM distinct_nodes) JOIN store.runtime_attr_rows USING (runtime, op_type, key)
), gaps AS (
    SELECT c.version_id,
           list(DISTINCT u.op_type ORDER BY u.op_type) FILTER (o.op_type IS NULL) AS lacked_ops,
           list_sort(list(DISTINCT u.op_type || '.' || u.name) FILTER (o.complete AND u.key IS NOT NULL AND a.key IS NULL))
               AS lacked_attrs
    FROM catalogs c JOIN used u USING (framework)
    LEFT JOIN store.catalog_op_rows o ON o.part_id = c.part_id AND o.op_type = u.op_type
    LEFT JOIN store.catalog_attr_rows a ON a.part_id = c.part_id AND a.op_type = u.op_type AND a.key = u.key
    GROUP BY c.version_id
)
SELECT version_id, 'gaps' AS subject,
       if(g.version_id IS NULL, NULL, coalesce(lacked_ops, lacked_attrs) IS NOT NULL) AS failed,
       if(g.version_id IS NULL, 'no model of its framework', concat(
           'it lacks ', concat_ws(' and ', counted(len(lacked_ops), 'operator') || ' (' || some_of(lacked_ops, 5) || ')',
                                  counted(len(lacked_attrs), 'attribute') || ' (' || some_of(lacked_attrs, 5) || ')'),
           ' that ', framework, ' has and models here use')) AS message,
       json_object('operators', lacked_ops, 'attributes', lacked_attrs) AS details
FROM catalogs LEFT JOIN gaps g USING (version_id);
