-- title: A model has faults that its runtime lets pass
-- category: conformance
-- severity: warning
-- advice: Compare its outputs with those of the model that it was converted from, and export it again.
-- reads: graph
SELECT version_id, subject, concat_ws(' ', code, subject) AS key, true AS failed, message, line,
       nullif(severity, 'warning') AS severity, cause, title, details
FROM store.reported_faults WHERE NOT refused
UNION ALL BY NAME
SELECT version_id, 'graph' AS subject, false AS failed
FROM models
WHERE ops IS NOT NULL AND version_id NOT IN (SELECT version_id FROM model_faults WHERE NOT refused AND code <> 'unjudged_op');
