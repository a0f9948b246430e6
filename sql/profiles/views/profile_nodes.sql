-- The nodes of every version of the zoo's graphs, with the shapes of input and kernel as a profile would state them.
CREATE VIEW store.linkable_nodes AS
SELECT v.version_id, o.position, o.name, o.op_type, o.workload_id, o.macs,
       if(w.input IS NULL, NULL, [w.input, w.kernel]) AS shapes
FROM store.version_parts v JOIN store.op_rows o USING (part_id) LEFT JOIN store.workload_rows w USING (workload_id)
WHERE v.is_present;

-- Whether a version of a graph was there when a profile was taken; both are rows of store.timeline. A graph that is
-- dated only by the run that found it came some time before that run. A date in a path stands for the whole day.
CREATE MACRO store.came_before(graph, profile) AS
graph.version_at <= profile.version_at
OR (graph.time_source = 'run' AND graph.run_id = profile.run_id)
OR (profile.time_source = 'path' AND graph.run_id <= profile.run_id AND graph.version_at::DATE = profile.version_at::DATE);

-- The version of a graph that each profile measured. The clues are the model's name, the folder, and the names and shapes
-- of nodes. A clue that many graphs share tells nothing, and would make this quadratic.
CREATE VIEW store.profiled_graphs AS
WITH graph_versions AS (
    SELECT version_id AS graph_id, source || '/' || path AS file, arrival, lead(arrival) OVER in_order AS next_arrival,
           row_number() OVER in_order = 1 AS is_first
    FROM (SELECT *, {version_at: version_at, time_source: time_source, run_id: run_id} AS arrival FROM store.timeline)
    WHERE is_present AND kind = 'graph'
    WINDOW in_order AS (PARTITION BY source, path ORDER BY seq)
), graph_clues AS (
    SELECT graph_id, clue FROM (
        SELECT version_id AS graph_id,
               unnest(['model ' || coalesce(model, regexp_replace(parse_filename(path), '(-symbol)?(\.[a-z]+)*$', '')),
                       'folder ' || source || '/' || parse_dirpath(path)]) AS clue
        FROM store.timeline WHERE is_present AND kind = 'graph' AND is_usable
        UNION
        SELECT version_id, 'name ' || name FROM store.linkable_nodes WHERE name IN (SELECT name FROM profiles)
        UNION
        SELECT version_id, clue
        FROM (SELECT workload_id, 'shapes ' || [input, kernel]::VARCHAR AS clue FROM store.workload_rows
              WHERE [input, kernel] IN (SELECT input_shapes[:2] FROM profiles))
        JOIN store.linkable_nodes USING (workload_id)
    ) JOIN graph_versions USING (graph_id)
    WHERE clue IS NOT NULL
    QUALIFY count(DISTINCT file) OVER (PARTITION BY clue) <= 20
), profile_clues AS (
    SELECT version_id, count(*) OVER (PARTITION BY version_id) AS operators,
           unnest(['name ' || name, 'shapes ' || input_shapes[:2]::VARCHAR]) AS clue, 1.0 AS weight
    FROM profiles
    UNION ALL
    SELECT version_id, NULL, unnest(['model ' || model, 'folder ' || source || '/' || parse_dirpath(path)]),
           unnest([1e9, 0.5])
    FROM profile_totals
), candidates AS (
    SELECT version_id, graph_id, sum(weight) AS weight
    FROM profile_clues JOIN graph_clues USING (clue)
    GROUP BY version_id, graph_id
    HAVING bool_or(operators IS NULL) OR sum(weight) >= max(operators) / 4
)
SELECT version_id, graph_id
FROM candidates JOIN graph_versions USING (graph_id) JOIN store.timeline p USING (version_id)
-- A file may be older than our first sight of it, so its first version also counts for earlier profiles.
WHERE (is_first OR store.came_before(arrival, p)) AND NOT coalesce(store.came_before(next_arrival, p), false)
QUALIFY row_number() OVER (PARTITION BY version_id ORDER BY weight DESC, store.came_before(arrival, p) DESC,
                                                            arrival.version_at DESC, graph_id) = 1;

-- One row per profiled operator that could be linked to a node of a graph in the zoo.
-- path: Path of the profile.
-- model_path: Path of the graph: the one with the profile's model name, else the most names and shapes in common.
-- node: Name of the node.
-- node_position: Its position in the graph.
-- linked_by: name; or shapes, for convolutions and dense layers, those of equal shapes taken in order.
-- model_version_id: The version of the graph that was there when the profile was taken.
-- model_is_current: False if the graph has been replaced since.
-- linked_share: The share of the profile's time that is linked to nodes; waiting for other ranks is left out.
CREATE VIEW profile_nodes AS
WITH graphs AS MATERIALIZED (
    FROM store.profiled_graphs
), profiled AS (
    SELECT p.*, g.graph_id, input_shapes[:2] AS shapes, row_number() OVER (same_shapes ORDER BY position) AS ordinal,
           count(*) OVER same_shapes AS same_shapes_count,
           if(communication, 0, iteration_s)
               / nullif(sum(iteration_s) FILTER (NOT communication) OVER (PARTITION BY version_id), 0) AS time_share
    FROM profiles p JOIN graphs g USING (version_id)
    WINDOW same_shapes AS (PARTITION BY version_id, input_shapes[:2])
), nodes AS (
    SELECT * RENAME (version_id AS graph_id), count(*) OVER (PARTITION BY version_id, name) AS same_name_count,
           row_number() OVER (same_shapes ORDER BY position) AS ordinal, count(*) OVER same_shapes AS same_shapes_count
    FROM store.linkable_nodes WHERE version_id IN (SELECT graph_id FROM graphs)
    WINDOW same_shapes AS (PARTITION BY version_id, shapes)
), links AS (
    SELECT p, n, 'name' AS linked_by FROM profiled p JOIN nodes n USING (graph_id, name) WHERE same_name_count = 1
    UNION ALL
    SELECT p, n, 'shapes' FROM profiled p JOIN nodes n USING (graph_id, shapes, ordinal, same_shapes_count)
), best_links AS (
    FROM links QUALIFY row_number() OVER (PARTITION BY p.version_id, p.op_key ORDER BY linked_by) = 1
)
SELECT p.source, p.path, p.op_key, p.name, p.op_type, p.iteration_s, v.path AS model_path, n.name AS node,
       n.position AS node_position, linked_by, n.workload_id, n.macs, p.version_id, p.graph_id AS model_version_id,
       v.is_current AS model_is_current, sum(p.time_share) OVER (PARTITION BY p.version_id) AS linked_share
FROM best_links JOIN store.timeline v ON v.version_id = p.graph_id;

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
