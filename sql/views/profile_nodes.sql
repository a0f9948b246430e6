-- The nodes of the current graphs, with the shapes of input and kernel as a profile would state them.
CREATE VIEW store.linkable_nodes AS
SELECT v.version_id, o.position, o.name, o.op_type, o.workload_id, o.macs,
       if(w.input IS NULL, NULL, [w.input, w.kernel]) AS shapes
FROM store.version_parts v JOIN store.op_rows o USING (part_id) LEFT JOIN store.workload_rows w USING (workload_id)
WHERE v.is_current;

-- The graph that each profile is of. A clue that many graphs share tells nothing, and would make this quadratic.
CREATE VIEW store.profiled_graphs AS
WITH graph_clues AS (
    FROM (
        SELECT version_id AS graph_id,
               unnest(['model ' || coalesce(model, regexp_replace(parse_filename(path), '(-symbol)?(\.[a-z]+)*$', '')),
                       'folder ' || source || '/' || parse_dirpath(path)]) AS clue
        FROM store.timeline WHERE is_current AND kind = 'graph' AND is_usable
        UNION
        SELECT version_id, 'name ' || name FROM store.linkable_nodes WHERE name IN (SELECT name FROM profiles)
        UNION
        SELECT version_id, clue
        FROM (SELECT workload_id, 'shapes ' || [input, kernel]::VARCHAR AS clue FROM store.workload_rows
              WHERE [input, kernel] IN (SELECT input_shapes[:2] FROM profiles))
        JOIN store.linkable_nodes USING (workload_id)
    )
    WHERE clue IS NOT NULL
    QUALIFY count(*) OVER (PARTITION BY clue) <= 20
), profile_clues AS (
    SELECT version_id, count(*) OVER (PARTITION BY version_id) AS operators,
           unnest(['name ' || name, 'shapes ' || input_shapes[:2]::VARCHAR]) AS clue, 1.0 AS weight
    FROM profiles
    UNION ALL
    SELECT version_id, NULL, unnest(['model ' || model, 'folder ' || source || '/' || parse_dirpath(path)]),
           unnest([1e9, 0.5])
    FROM profile_totals
)
SELECT version_id, graph_id
FROM profile_clues JOIN graph_clues USING (clue)
GROUP BY version_id, graph_id
HAVING bool_or(operators IS NULL) OR sum(weight) >= max(operators) / 4
QUALIFY row_number() OVER (PARTITION BY version_id ORDER BY sum(weight) DESC, graph_id) = 1;

-- One row per profiled operator that could be linked to a node of a graph in the zoo.
-- path: Path of the profile.
-- model_path: Path of the graph: the one with the profile's model name, else the most names and shapes in common.
-- node: Name of the node.
-- node_position: Its position in the graph.
-- linked_by: name; or shapes, for convolutions and dense layers, those of equal shapes taken in order.
CREATE VIEW profile_nodes AS
WITH graphs AS MATERIALIZED (
    FROM store.profiled_graphs
), profiled AS (
    SELECT p.*, g.graph_id, input_shapes[:2] AS shapes, row_number() OVER (alike ORDER BY position) AS ordinal,
           count(*) OVER alike AS equals
    FROM profiles p JOIN graphs g USING (version_id)
    WINDOW alike AS (PARTITION BY version_id, input_shapes[:2])
), nodes AS (
    SELECT * RENAME (version_id AS graph_id), count(*) OVER (PARTITION BY version_id, name) AS namesakes,
           row_number() OVER (alike ORDER BY position) AS ordinal, count(*) OVER alike AS equals
    FROM store.linkable_nodes WHERE version_id IN (SELECT graph_id FROM graphs)
    WINDOW alike AS (PARTITION BY version_id, shapes)
), links AS (
    SELECT p, n, 'name' AS linked_by FROM profiled p JOIN nodes n USING (graph_id, name) WHERE namesakes = 1
    UNION ALL
    SELECT p, n, 'shapes' FROM profiled p JOIN nodes n USING (graph_id, shapes, ordinal, equals)
)
SELECT p.source, p.path, p.op_key, p.name, p.op_type, p.iteration_s, v.path AS model_path, n.name AS node,
       n.position AS node_position, linked_by, n.workload_id, n.macs, p.version_id
FROM links JOIN store.timeline v ON v.version_id = p.graph_id
QUALIFY row_number() OVER (PARTITION BY p.version_id, p.op_key ORDER BY linked_by) = 1;

-- One row per profile, with the share of its operator time that only converts data; waiting for other ranks is left out.
-- cast_share: Share of the time in casts, quantizing and dequantizing.
-- layout_share: Share of the time in transposes and other changes of layout.
-- share: Both together.
-- iteration_s: Operator time of one usual iteration; NULL if the profile does not say how many it holds.
CREATE VIEW profile_overheads AS
SELECT source, path, model, device, sum(iteration_s) AS iteration_s,
       sum(if(op_kind = 'cast', time_s, 0)) / nullif(sum(time_s), 0) AS cast_share,
       sum(if(op_kind = 'layout', time_s, 0)) / nullif(sum(time_s), 0) AS layout_share,
       cast_share + layout_share AS share, version_id
FROM (SELECT *, coalesce(iteration_s, total_s) AS time_s FROM profiles WHERE NOT communication)
GROUP BY source, path, model, device, version_id;
