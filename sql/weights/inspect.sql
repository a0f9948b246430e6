-- What `zooaudit inspect` says of a checkpoint.
SELECT count(*) AS tensors, (SELECT parameters FROM store.checkpoints) AS parameters, sum(bytes)::BIGINT AS tensor_bytes,
       (SELECT file_type FROM store.checkpoints) AS file_type,
       (SELECT map_from_entries(list((dtype, elements) ORDER BY elements DESC, dtype))
        FROM (SELECT dtype, sum(elements)::BIGINT AS elements FROM tensors GROUP BY dtype)) AS elements_by_type,
       coalesce(list(name ORDER BY name) FILTER (nans > 0), []) AS not_finite,
       coalesce(list(name ORDER BY name) FILTER (zeros = elements AND elements > 1), []) AS all_zeros,
       coalesce(list(name ORDER BY name) FILTER (nans IS NULL), []) AS not_scanned,
       (SELECT map_from_entries(list((key, coalesce(value, counted(items, 'item'))) ORDER BY key))
        FROM model_metadata) AS metadata
FROM tensors;
