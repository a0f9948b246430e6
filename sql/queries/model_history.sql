-- What changed from each version of a model to the next: operators, shapes, parameters, MACs?
-- params: path = "%"
SELECT path, version_at, ops - old_ops AS more_ops, parameters - old_parameters AS more_parameters,
       macs - old_macs AS more_macs, changes
FROM model_edits WHERE path LIKE $path ORDER BY source, lineage, seq;
