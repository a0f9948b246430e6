-- title: A model must be unwrapped before its runtime reads it
-- category: conformance
-- severity: warning
-- advice: Save the graph as plain UTF-8, as its tool wrote it; accept if your application unwraps it first.
-- reads: graph
WITH wrapped AS (
    SELECT version_id, string_agg(words, ' and ' ORDER BY words) AS wrappers
    FROM (SELECT version_id, unnest(wrappers) AS name FROM artifacts)
    JOIN (VALUES ('bom', 'a byte-order mark'), ('utf-16', 'UTF-16 encoding'), ('gzip', 'gzip compression'),
                 ('title', 'a title'), ('page-banner', 'a page banner'), ('code-fence', 'a code fence'),
                 ('table-gutter', 'a table gutter'), ('pipe-table', 'a pipe table around it')) refused (name, words)
        USING (name)
    GROUP BY version_id
)
SELECT version_id, 'wrapper' AS subject, wrappers IS NOT NULL AS failed,
       format('it has {}, so {} reads it only once that is undone', wrappers, framework) AS message,
       'models with ' || wrappers AS cause, '{n} model{s} saved with ' || wrappers AS title
FROM models JOIN (SELECT version_id FROM artifacts WHERE kind = 'graph') USING (version_id)
LEFT JOIN wrapped USING (version_id);
