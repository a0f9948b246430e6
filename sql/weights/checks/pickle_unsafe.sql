-- title: A checkpoint runs code when it is loaded
-- category: validation
-- severity: error
-- advice: Do not load it unless you trust its author. Ask for safetensors, or for a file that holds only a state_dict.
-- reads: checkpoint
SELECT version_id, 'imports' AS subject, concat_ws(' ', p.companion, p.message) AS key,
       CASE WHEN p.code IS NOT NULL THEN true WHEN a.status <> 'rejected' THEN false END AS failed,
       if(failed, concat('in its shard ' || p.companion || ': ', p.message), 'it could not be read') AS message,
       nullif(p.severity, 'error') AS severity, '{path} can run any code when it is loaded' AS title
FROM artifacts a
LEFT JOIN (FROM problems WHERE code IN ('dangerous_import', 'unverified_import')) p USING (version_id)
WHERE a.format = 'pytorch';
