-- Which nodes of a graph take the time in its profile, and how many MACs a second do they reach?
-- params: path = "%", top = 10
SELECT path, model_path, node, op_type, iteration_s, nullif(macs, 0) / nullif(iteration_s, 0) AS macs_per_s, linked_by,
       linked_share, model_is_current
FROM profile_nodes WHERE path LIKE $path OR model_path LIKE $path
QUALIFY row_number() OVER (PARTITION BY version_id ORDER BY iteration_s DESC, node_position) <= $top
ORDER BY path, iteration_s DESC;
