-- What `zooaudit inspect` says of a graph.
SELECT framework, written_by, ops,
       (SELECT map_from_entries(list((op_type, nodes) ORDER BY nodes DESC, op_type))
        FROM (SELECT op_type, count(*) AS nodes FROM ops GROUP BY op_type)) AS op_histogram,
       parameters, macs, unknown_reason,
       (SELECT nullif(count(*), 0) FROM tensors) AS tensors,
       (SELECT list(name ORDER BY name) FROM tensors WHERE nans > 0) AS not_finite,
       from_json(inputs, '[{"name": "VARCHAR", "shape": ["BIGINT"]}]') AS inputs, loads, runtime,
       (SELECT coalesce(list({severity: severity, code: code, subject: subject, message: message, line: line}
                             ORDER BY severity <> 'error', severity DESC, line, subject), [])
        FROM model_faults) AS faults
FROM models;
