-- title: The operators in a catalog have changed
-- category: catalog_drift
-- severity: warning
-- advice: Revert the catalog, or mend the models that the change touches; then accept.
-- reads: catalog
-- baseline: catalog
WITH changes AS (
    SELECT *, count(*) FILTER (effect <> 'harmless') OVER (PARTITION BY version_id) AS harmful FROM catalog_changes
)
SELECT version_id, concat_ws('.', op_type, attribute) AS subject, concat_ws(' ', op_type, key, change) AS key,
       true AS failed,
       message || CASE effect WHEN 'breaking' THEN ', which can keep models from loading'
                              WHEN 'silent' THEN ', which silently changes what models do' ELSE '' END AS message,
       CASE effect WHEN 'breaking' THEN 'error' WHEN 'harmless' THEN 'note' END AS severity,
       'catalog ' || v.source || '/' || lineage AS cause,
       v.path || ': ' || if(harmful = 1, c.message, counted(harmful, 'change') || ' to its operators') AS title,
       json_object('effect', effect, 'changes', [json_object(
           'change', change, 'field', concat_ws('.', op_type, attribute), 'before', before, 'after', after)]) AS details
FROM changes c JOIN history.artifacts v USING (version_id)
UNION ALL BY NAME
SELECT version_id, 'operators' AS subject, if(baseline_id IS NULL, NULL, false) AS failed,
       baseline_id IS NULL AS is_baseline
FROM baselines
WHERE kind = 'catalog' AND version_id NOT IN (SELECT version_id FROM changes);
