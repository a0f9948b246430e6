-- title: A change of a catalog touches a model
-- category: catalog_drift
-- severity: warning
-- advice: Revert the catalog, or mend the models that the change touches; then accept.
-- reads: catalog, graph
WITH affected_models AS (
    SELECT i.*, 'catalog ' || c.source || '/' || c.lineage AS cause,
           count(DISTINCT i.version_id) OVER (PARTITION BY catalog_version_id) AS models,
           count(DISTINCT i.message) OVER (PARTITION BY catalog_version_id) AS changes
    FROM catalog_impact i JOIN history.artifacts c ON c.version_id = i.catalog_version_id
), frameworks_with_baseline AS (  -- whether any catalog of the framework has a baseline
    SELECT framework, bool_or(baseline_id IS NOT NULL) AS is_compared
    FROM store.heads JOIN store.parts USING (content_id) JOIN store.catalog_rows USING (part_id)
    LEFT JOIN store.catalog_pairs USING (version_id)
    GROUP BY framework
)
SELECT version_id, line, concat_ws('.', op_type, attribute) AS subject, concat_ws(' ', cause, op_type, key, change) AS key,
       true AS failed,
       format('in {}, {}; this model {} at {}', catalog_path, message,
              if(change IN ('default', 'required', 'added'), 'leaves it out', 'uses it'),
              store.at_nodes(node_names, nodes)) AS message,
       cause,
       format('{}: {} ({})', catalog_path, if(changes = 1, affected_models.message, 'its operators have changed'),
              counted(models, 'model')) AS title,
       json_object('effect', effect, 'catalog', catalog_path, 'nodes', node_names) AS details
FROM affected_models
UNION ALL BY NAME
SELECT version_id, 'graph' AS subject, if(is_compared, false, NULL) AS failed,
       NOT is_compared AS is_baseline
FROM store.graphs JOIN frameworks_with_baseline USING (framework)
WHERE is_current AND version_id NOT IN (SELECT version_id FROM affected_models);
