-- Compares the catalog in part $old with that in part $new. $alike says that they have one format. Catalogs of
-- different formats have different authors, who name one ncnn id differently, so there the id alone is its identity.
INSERT INTO store.catalog_differences BY NAME
WITH attrs AS MATERIALIZED (
    SELECT *, key <> name AS is_numbered FROM store.catalog_attr_rows WHERE part_id IN ($old, $new)
), ops AS MATERIALIZED (
    SELECT o.*, coalesce(s.keys, []) AS keys
    FROM store.catalog_op_rows o
    LEFT JOIN (SELECT part_id, op_type, list((key, name) ORDER BY key) AS keys FROM attrs GROUP BY ALL) s
        USING (part_id, op_type)
    WHERE part_id IN ($old, $new)
), unmatched_ops AS MATERIALIZED (
    FROM ops QUALIFY count(*) OVER (PARTITION BY op_type) = 1
), op_pairs AS MATERIALIZED (
    SELECT o, n FROM ops o JOIN ops n USING (op_type)
    WHERE o.part_id = $old AND n.part_id = $new AND (o.alias_of = n.alias_of) IS NOT true
    UNION ALL
    SELECT o, n FROM (  -- renamed: the two names are most similar to each other
        SELECT o, n, store.likeness(o.op_type, n.op_type) AS score FROM unmatched_ops o, unmatched_ops n
        WHERE o.part_id = $old AND n.part_id = $new AND o.keys = n.keys
          AND coalesce(o.type_index = n.type_index, (len(o.keys) > 2 AND score >= 0.6)
                       OR (score >= 0.85 AND (starts_with(n.op_type, o.op_type)
                                              OR levenshtein(lower(o.op_type), lower(n.op_type)) <= 2))))
    QUALIFY row_number() OVER (PARTITION BY o.op_type ORDER BY score DESC, n.op_type) = 1
        AND row_number() OVER (PARTITION BY n.op_type ORDER BY score DESC, o.op_type) = 1
), old_attrs AS MATERIALIZED (
    SELECT a.*, p.n.complete AS other_complete, p.n.unknown_attrs
    FROM op_pairs p JOIN attrs a ON a.part_id = $old AND a.op_type = p.o.op_type
), new_attrs AS MATERIALIZED (
    SELECT a.* REPLACE (p.o.op_type AS op_type), p.o.complete AS other_complete, p.n.unknown_attrs
    FROM op_pairs p JOIN attrs a ON a.part_id = $new AND a.op_type = p.n.op_type
), by_name AS MATERIALIZED (
    SELECT op_type, a.key AS old_key, b.key AS new_key FROM old_attrs a JOIN new_attrs b USING (op_type, name)
    WHERE a.key = b.key OR $alike
    QUALIFY row_number() OVER (PARTITION BY op_type, a.key ORDER BY a.key <> b.key, b.key) = 1
        AND row_number() OVER (PARTITION BY op_type, b.key ORDER BY a.key <> b.key, a.key) = 1
), by_similar_name AS (
    SELECT op_type, old_key, new_key FROM (
        SELECT op_type, a.key AS old_key, b.key AS new_key, a.is_numbered,
               store.likeness(a.name, b.name) AS score,
               count(*) OVER (PARTITION BY op_type) = 1 AND a.default_value = b.default_value AS is_only_match,
               (a.type = b.type) IS NOT false AS same_type
        FROM (FROM old_attrs WHERE (op_type, key) NOT IN (SELECT (op_type, old_key) FROM by_name)) a
        JOIN (FROM new_attrs WHERE (op_type, key) NOT IN (SELECT (op_type, new_key) FROM by_name)) b USING (op_type))
    WHERE if(is_numbered, old_key = new_key, same_type AND (score >= 0.85 OR is_only_match))
    QUALIFY row_number() OVER (PARTITION BY op_type, old_key ORDER BY score DESC, new_key) = 1
        AND row_number() OVER (PARTITION BY op_type, new_key ORDER BY score DESC, old_key) = 1
), matched AS MATERIALIZED (
    FROM by_name UNION ALL FROM by_similar_name
), op_changes AS (
    SELECT op_type, if(part_id = $old, 'removed', 'added') AS change, if(part_id = $old, 'breaking', 'harmless') AS effect
    FROM unmatched_ops WHERE op_type NOT IN (SELECT unnest([o.op_type, n.op_type]) FROM op_pairs)
    UNION ALL BY NAME
    SELECT o.op_type AS op_type, unnest([
        {change: 'renamed', effect: 'breaking', before: o.op_type, after: n.op_type, differs: o.op_type <> n.op_type},
        {change: 'renumbered', effect: 'breaking', before: o.type_index::VARCHAR, after: n.type_index::VARCHAR,
         differs: o.type_index <> n.type_index},
        {change: 'built', effect: if(n.built IS false, 'breaking', 'harmless'), before: (o.built IS NOT false)::VARCHAR,
         after: (n.built IS NOT false)::VARCHAR, differs: (o.built IS false) <> (n.built IS false)},
        {change: 'weights', before: array_to_string(o.weights, ', '), after: array_to_string(n.weights, ', '),
         effect: CASE WHEN len(o.weights) <> len(n.weights) THEN 'breaking'
                      WHEN list_bool_or([list_position(n.weights, w) <> i FOR w, i IN o.weights]) THEN 'silent'
                      ELSE 'harmless' END,
         differs: o.weights <> n.weights}
    ], recursive := true)
    FROM op_pairs
), attr_changes AS (
    SELECT op_type, name AS attribute, key, 'removed' AS change,
           if(is_numbered OR unknown_attrs = 'ignored', 'silent', 'breaking') AS effect
    FROM old_attrs WHERE other_complete AND (op_type, key) NOT IN (SELECT (op_type, old_key) FROM matched)
    UNION ALL
    SELECT op_type, name, key, 'added', if(required AND default_value IS NULL, 'breaking', 'harmless')
    FROM new_attrs WHERE other_complete AND (op_type, key) NOT IN (SELECT (op_type, new_key) FROM matched)
    UNION ALL BY NAME
    SELECT m.op_type, a.name AS attribute, a.key, unnest([
        {change: 'renamed', effect: if(a.is_numbered, 'harmless', 'breaking'), before: a.name, after: b.name,
         differs: a.name <> b.name},
        {change: 'renumbered', effect: 'silent', before: a.key, after: b.key, differs: a.is_numbered AND a.key <> b.key},
        {change: 'retyped', before: a.type, after: b.type,
         effect: CASE WHEN (store.type_kind(a.type) <> store.type_kind(b.type)) IS NOT true THEN 'harmless'
                      WHEN a.is_numbered THEN 'silent' ELSE 'breaking' END,
         differs: if($alike, a.type <> b.type, store.type_kind(a.type) <> store.type_kind(b.type))},
        {change: 'default', before: a.default_value, after: b.default_value,
         effect: if(a.default_value IS NULL OR b.default_value IS NULL, 'harmless', 'silent'),
         differs: if($alike, a.default_value IS DISTINCT FROM b.default_value, a.default_value <> b.default_value)
                  AND (a.default_key = b.default_key) IS NOT true},
        {change: 'required', effect: if(b.required, 'breaking', 'harmless'), before: a.required::VARCHAR,
         after: b.required::VARCHAR, differs: a.required <> b.required},
        {change: 'choices', effect: if(list_has_all(b.choices, a.choices), 'harmless', 'breaking'),
         before: array_to_string(a.choices, ', '), after: array_to_string(b.choices, ', '),
         differs: list_sort(a.choices) <> list_sort(b.choices)}
    ], recursive := true)
    FROM matched m
    JOIN old_attrs a ON a.op_type = m.op_type AND a.key = m.old_key
    JOIN new_attrs b ON b.op_type = m.op_type AND b.key = m.new_key
)
SELECT $old AS old_part, $new AS new_part, * EXCLUDE (differs)
FROM (FROM op_changes UNION ALL BY NAME FROM attr_changes)
WHERE differs OR change IN ('added', 'removed');
