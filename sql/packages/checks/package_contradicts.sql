-- title: A model's package contradicts its weights
-- category: conformance
-- severity: warning
-- advice: Take the config, the tokenizer and the weights from one and the same export.
-- reads: package, any
WITH served AS (
    -- A config in a folder of its own is that of another part of the model.
    SELECT p.source, p.path, p.model, p.role, p.entries, p.settings::JSON AS settings, v.path AS model_path, v.version_id
    FROM (SELECT *, unnest(serves) AS model_path FROM store.package_versions WHERE until_run IS NULL) p
    JOIN store.variants v ON v.source = p.source AND v.path = p.model_path AND v.until_run IS NULL
    WHERE starts_with(v.path, regexp_replace(p.path, '[^/]*$', '')) AND (p.role = 'tokenizer' OR parse_filename(p.path) = 'config.json')
      AND NOT regexp_matches(v.path, '\.\d\d\.pth$')  -- each of these holds a slice of every tensor
), weights AS (
    SELECT version_id,
           max(shape[1]) FILTER (len(shape) = 2 AND regexp_full_match(
               name, '((.*[./])?(word_embeddings?|tok_embeddings|token_embd|token_embedding|embed_tokens|wte|shared)|embeddings?)'
                     || '(\.weight)?(_quantized)?')) AS words,
           max(shape[1]) FILTER (name IN ('classifier.bias', 'classifier.out_proj.bias')) AS classes,
           -- A graph may hold only some of the layers, and a checkpoint without an embedding only an adapter for them.
           if(kind = 'checkpoint' AND words IS NOT NULL,
              1 + max(try_cast(regexp_extract(name, '(^|\.)(layers?|h|block)\.(\d{1,6})\.', 3) AS INTEGER)), NULL) AS layers
    FROM store.version_parts JOIN store.tensor_rows USING (part_id)
    WHERE version_id IN (SELECT version_id FROM served) GROUP BY version_id, kind
), claims AS (
    SELECT source, path, model, model_path, unnest([
        {what: 'its vocabulary', stated: if(role = 'tokenizer', entries, NULL), found: words, noun: 'embedding row', is_exact: false},
        {what: 'vocab_size', stated: try_cast(settings ->> 'vocab_size' AS BIGINT), found: words, noun: 'embedding row', is_exact: false},
        {what: 'num_hidden_layers', stated: try_cast(settings ->> 'num_hidden_layers' AS BIGINT), found: layers, noun: 'layer', is_exact: false},
        {what: 'the number of labels in id2label',
         stated: coalesce(try_cast(replace(split_part(settings ->> 'id2label', ' ', 1), ',', '') AS BIGINT),
                          nullif(len([key FOR key IN json_keys(settings) IF starts_with(key, 'id2label.')]), 0)),
         found: classes, noun: 'output', is_exact: true}
    ], recursive := true)
    FROM served JOIN weights USING (version_id)
)
SELECT source, path, what AS subject, model_path || ' ' || what AS key, if(is_exact, stated <> found, stated > found) AS failed,
       format('{} is {:,}, and {} has {}', what, stated, model_path, counted(found, noun)) AS message,
       concat_ws(' ', 'contradicted package', source, model) AS cause, 'The package of ' || model || ' contradicts its weights' AS title
FROM claims WHERE stated IS NOT NULL AND found IS NOT NULL;
