-- How alike two names are, from 0 to 1, ignoring case.
CREATE MACRO store.likeness(one, other) AS jaro_winkler_similarity(lower(one), lower(other));

-- "node a", "5 nodes: a, b, c and 2 more".
CREATE MACRO store.at_nodes(names, nodes) AS
if(nodes = 1, 'node ', counted(nodes, 'node') || ': ') || array_to_string(names[:3], ', ')
    || if(nodes > 3, format(' and {:,} more', nodes - 3), '');

-- The common name of a type, however a catalog spells it; NULL for a catalog's own type, such as an enum.
CREATE MACRO store.type_kind(type) AS
CASE WHEN regexp_matches(type, '^(Shape|tuple of <(int|long)|u?int\d*(\[\]|_array|s)$)') THEN 'integers'
     WHEN regexp_matches(type, '^(tuple of <(float|double)|float\d*(\[\]|_array|s)$)') THEN 'floats'
     WHEN regexp_matches(type, '^(u?int\d*|long)\b') THEN 'integer'
     WHEN regexp_matches(type, '^(float\d*|double|real_t)\b') THEN 'float'
     WHEN regexp_matches(type, '^(strings|string\[\])$') THEN 'strings'
     WHEN regexp_matches(type, '^(string|enum)\b') THEN 'string'
     WHEN type LIKE 'bool%' THEN 'boolean' END;

-- One row per way in which a catalog's operators differ from its lineage's baseline.
-- message: The change in a sentence.
CREATE VIEW catalog_changes AS
WITH named AS (
    SELECT p.version_id, p.baseline_id, c.framework, d.*,
           concat(d.op_type, ' ' || d.attribute, ' (id ' || nullif(d.key, d.attribute) || ')') AS what
    FROM store.catalog_pairs p
    JOIN store.catalog_differences d USING (old_part, new_part)
    JOIN store.catalog_rows c ON c.part_id = p.new_part
    WHERE (p.version_id, p.baseline_id) IN (SELECT (head_id, version_id) FROM store.pasts WHERE aspect = 'catalog')
)
SELECT v.source, v.path, framework, op_type, attribute, key, change, effect, before, after,
       CASE change
           WHEN 'added' THEN what || if(effect = 'harmless', ' was added', ' was added, and is required')
           WHEN 'removed' THEN what || ' was removed'
           WHEN 'renamed' THEN format('{} was {}renamed to {}', what, if(effect = 'harmless', '', 'probably '), after)
           WHEN 'renumbered' THEN format('{} now has {} {}, was {}', concat(op_type, ' ' || attribute),
                                         if(attribute IS NULL, 'the type index', 'id'), after, before)
           WHEN 'retyped' THEN format('{} is now {}, was {}', what, after, before)
           WHEN 'default' THEN format('the default of {} is now {}, was {}', what, coalesce(after, 'unstated'),
                                      coalesce(before, 'unstated'))
           WHEN 'required' THEN what || if(after = 'true', ' is now required', ' is no longer required')
           WHEN 'choices' THEN format('the values of {} are now [{}], were [{}]', what, after, before)
           WHEN 'weights' THEN format('the weights of {} are now [{}], were [{}]', what, coalesce(after, ''),
                                      coalesce(before, ''))
           WHEN 'built' THEN what || if(after = 'true', ' is now in', ' is left out of') || ' a stock build'
       END AS message,
       version_id
FROM named JOIN store.timeline v USING (version_id);

-- One row per graph and change of a catalog of its framework that touches it.
-- path: The graph.
-- catalog_source: Source of the catalog.
-- catalog_path: The catalog that changed.
-- message: The change in a sentence.
-- nodes: How many of its nodes the change touches.
-- node_names: The first 20 of them.
-- line: Line of the first.
-- version_id: This version of the graph.
-- catalog_version_id: This version of the catalog.
CREATE VIEW catalog_impact AS
WITH changes AS (
    SELECT c.*, p.old_part, p.new_part FROM catalog_changes c JOIN store.catalog_pairs p USING (version_id)
    WHERE effect <> 'harmless' AND change <> 'choices'
), spellings AS (  -- a graph may use another name of the operator, which the catalog does not list apart
    SELECT *, op_type AS written FROM changes
    UNION
    SELECT c.*, other.op_type
    FROM changes c
    JOIN store.runtimes r ON r.framework = c.framework AND r.is_default
    JOIN store.runtime_op_rows own ON own.runtime = r.runtime AND own.op_type = c.op_type
    JOIN store.runtime_op_rows other
        ON other.runtime = r.runtime AND coalesce(other.alias_of, other.op_type) = coalesce(own.alias_of, own.op_type)
    WHERE NOT EXISTS (FROM store.catalog_op_rows l WHERE l.part_id IN (c.old_part, c.new_part) AND l.op_type = other.op_type)
)
SELECT g.source, g.path, c.source AS catalog_source, c.path AS catalog_path, c.op_type, c.attribute, c.key, c.change,
       c.effect, c.message, count(*) AS nodes, list(o.name ORDER BY o.position)[:20] AS node_names, min(o.line) AS line,
       g.version_id, c.version_id AS catalog_version_id
FROM spellings c
JOIN store.op_rows o ON o.op_type = c.written
JOIN store.graphs g ON g.part_id = o.part_id AND g.framework = c.framework AND g.is_current
WHERE CASE WHEN o.attr_keys = ['*'] AND (g.framework = 'ncnn' OR c.attribute IS NOT NULL) THEN false
           WHEN c.attribute IS NOT NULL
               THEN list_contains(o.attr_keys, c.key) <> (c.change IN ('default', 'required', 'added'))
           WHEN c.change = 'renumbered' THEN g.format = 'ncnn-param-bin'
           ELSE NOT list_contains(g.custom_ops, o.op_type) END
GROUP BY ALL;
