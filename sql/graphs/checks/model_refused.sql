-- title: A model does not load on its runtime
-- category: conformance
-- severity: error
-- advice: Export the model again; or set runtime to the release that you ship, and custom_ops to what your application registers.
-- reads: graph
SELECT version_id, subject, code || ' ' || subject AS key, true AS failed,
       format('{} refuses it: {}', runtime, message) AS message, line, cause, title, details
FROM store.reported_faults WHERE refused
UNION ALL BY NAME
SELECT version_id, 'graph' AS subject, NOT loads AS failed,
       if(runtime IS NULL, 'no built-in runtime loads its framework', doubt) AS message
FROM models
LEFT JOIN (SELECT version_id, min(message) AS doubt FROM model_faults WHERE code = 'unjudged_op' GROUP BY ALL)
    USING (version_id)
WHERE loads IS NOT false AND ops IS NOT NULL;  -- a checkpoint has no graph to judge
