-- Checks each new graph against every runtime of its framework, and fills store.causes. Nodes that are written
-- alike are judged once, so the cost is two scans of the new nodes. It reads and drops onnxruntime_faults, which
-- graphs/conformance.py fills.
CREATE OR REPLACE TEMP TABLE unjudged AS
SELECT part_id, framework FROM store.model_rows ANTI JOIN store.judged USING (part_id);

-- `attr_values` holds the values that a verdict depends on. The keys ['*'] mark a node whose attributes are never looked at:
-- MXNet still looks up its operator, and ncnn never gets as far as its line.
CREATE OR REPLACE TEMP VIEW new_nodes AS
SELECT part_id, position, name, line, framework, op_type, attr_keys, if(framework = 'ncnn', essence, attrs) AS attr_values
FROM store.op_rows JOIN unjudged USING (part_id)
WHERE framework = 'mxnet' OR (framework = 'ncnn' AND attr_keys <> ['*']);

CREATE OR REPLACE TEMP TABLE table_faults AS
WITH distinct_nodes AS MATERIALIZED (
    SELECT f.*, r.runtime, o.built, o.unknown_attrs, coalesce(o.alias_of, o.op_type) AS operator
    FROM (SELECT DISTINCT framework, op_type, attr_keys, attr_values FROM new_nodes) f
    JOIN store.runtimes r USING (framework)
    LEFT JOIN store.runtime_op_rows o ON o.runtime = r.runtime AND o.op_type = f.op_type
), similar_ops AS (
    SELECT u.runtime, u.op_type, first(o.op_type ORDER BY store.likeness(u.op_type, o.op_type) DESC, o.op_type) AS near
    FROM (SELECT DISTINCT runtime, op_type FROM distinct_nodes WHERE built IS NULL) u
    JOIN store.runtime_op_rows o ON o.runtime = u.runtime AND o.built
    WHERE store.likeness(u.op_type, o.op_type) >= 0.92
    GROUP BY ALL
), other_runtimes AS (
    SELECT framework, op_type, list(runtime ORDER BY runtime) AS others
    FROM store.runtime_op_rows JOIN store.runtimes USING (runtime)
    WHERE built AND op_type IN (SELECT op_type FROM distinct_nodes WHERE built IS NULL) GROUP BY ALL
), unknown_attributes AS MATERIALIZED (
    FROM (SELECT *, unnest(attr_keys) AS key FROM distinct_nodes WHERE built AND attr_keys <> ['*'] AND operator <> 'Custom')
    ANTI JOIN store.runtime_attr_rows USING (runtime, op_type, key)
), hints AS (
    SELECT s.runtime, s.op_type, s.key,
           max(a.runtime) FILTER (a.key = s.key) AS reader, arg_max(a.name, a.runtime) FILTER (a.key = s.key) AS known_as,
           first(a.key ORDER BY store.likeness(s.key, a.key) DESC, a.key)
               FILTER (a.runtime = s.runtime AND store.likeness(s.key, a.key) >= 0.88) AS near
    FROM (SELECT DISTINCT framework, runtime, op_type, key FROM unknown_attributes) s
    JOIN store.runtimes r USING (framework)
    JOIN store.runtime_attr_rows a ON a.runtime = r.runtime AND a.op_type = s.op_type
    GROUP BY ALL
), attribute_rules AS (
    SELECT f.*, a.key, a.choices, a.required, list_contains(f.attr_keys, a.key) AS is_given,
           if(is_given AND a.choices IS NOT NULL, attr_values ->> ('/' || a.key), NULL) AS value
    FROM distinct_nodes f JOIN store.runtime_attr_rows a USING (runtime, op_type)
    WHERE (a.required OR a.choices IS NOT NULL) AND f.attr_keys <> ['*']
)
SELECT framework, op_type, attr_keys, attr_values, runtime, if(built IS NULL, 'unknown_op', 'unbuilt_op') AS code,
       op_type AS subject, 'error' AS severity, op_type AS custom_op,
       CASE WHEN NOT built THEN format('{} is left out of a stock build', op_type)
            WHEN others IS NOT NULL THEN format('there is no operator {}, which {} has', op_type, others[1])
            WHEN near IS NOT NULL THEN format('there is no operator {}; the nearest is {}', op_type, near)
            ELSE format('there is no operator {}', op_type) END AS message
FROM distinct_nodes LEFT JOIN similar_ops USING (runtime, op_type) LEFT JOIN other_runtimes USING (framework, op_type)
WHERE built IS NOT true
UNION ALL BY NAME
SELECT framework, op_type, attr_keys, attr_values, runtime, 'custom_op' AS code, 'error' AS severity,
       attr_values ->> '/op_type' AS custom_op, concat_ws(' ', 'Custom', custom_op) AS subject,
       format('{} is Python code that the file does not contain', subject) AS message
FROM distinct_nodes WHERE framework = 'mxnet' AND operator = 'Custom' AND attr_keys <> ['*']
UNION ALL BY NAME
SELECT framework, op_type, attr_keys, attr_values, runtime, op_type || '.' || key AS subject,
       if(unknown_attrs = 'refused', 'unknown_attribute', 'ignored_attribute') AS code,
       if(unknown_attrs = 'refused', 'error', 'note') AS severity,
       concat(op_type, if(unknown_attrs = 'refused', ' has no attribute ', ' ignores the attribute '), key,
              coalesce(', which ' || reader || ' has', '; the nearest is ' || near)) AS message
FROM unknown_attributes LEFT JOIN hints USING (runtime, op_type, key)
WHERE framework = 'mxnet'
UNION ALL BY NAME
-- An id that is ignored matters only if its value is not the default, and surely so only if some release reads it.
SELECT framework, op_type, attr_keys, attr_values, runtime, 'ignored_id' AS code, format('{} id {}', op_type, key) AS subject,
       if(reader IS NULL, 'note', 'warning') AS severity,
       concat('id ', key, ' of ', op_type, ' is ignored', format('; {} reads it as {}', reader, known_as)) AS message
FROM unknown_attributes LEFT JOIN hints USING (runtime, op_type, key)
WHERE framework = 'ncnn' AND if(reader IS NULL, (attr_values ->> ('/' || key)) NOT IN ('0', '0.0', '[]'),
                                json_exists(attr_values, '/' || known_as))
UNION ALL BY NAME
SELECT framework, op_type, attr_keys, attr_values, runtime, op_type || '.' || key AS subject, 'error' AS severity,
       if(is_given, 'bad_value', 'missing_attribute') AS code,
       if(is_given, format('{} of {} is ''{}'', not one of {}', key, op_type, value[:80], some_of(choices, 12)),
          format('{} requires the attribute {}', op_type, key)) AS message
FROM attribute_rules
WHERE if(is_given, NOT list_contains(choices, trim(value)), required);

INSERT INTO store.causes BY NAME
WITH faults AS (
    SELECT f.part_id, r.runtime, f.code, f.subject, f.message, f.position, f.line,
           CASE WHEN f.refused AND r.runtime IS NOT NULL THEN 'error' WHEN f.severity = 'note' THEN 'note'
                ELSE 'warning' END AS severity,
           if(f.code IN ('unknown_op', 'unjudged_op', 'no_kernel'), f.subject, NULL) AS custom_op
    FROM (FROM store.fault_rows UNION ALL FROM onnxruntime_faults) f
    JOIN unjudged USING (part_id) LEFT JOIN store.runtimes r USING (framework)
    WHERE f.runtime IS NULL OR f.runtime = r.runtime
), found AS (
    SELECT f.*, o.name FROM faults f LEFT JOIN store.op_rows o USING (part_id, position)
    UNION ALL BY NAME
    SELECT part_id, runtime, code, subject, message, position, line, severity, custom_op, name
    FROM new_nodes w JOIN table_faults o USING (framework, op_type, attr_keys, attr_values)
    WHERE (part_id, runtime, position, code) NOT IN (  -- the reader has already reported these ids
        SELECT (part_id, runtime, position, 'ignored_id') FROM faults WHERE code LIKE '%\_ignored' ESCAPE '\')
), grouped AS (
    SELECT part_id, runtime, code, subject, severity, custom_op, min(line) AS line,
           count(DISTINCT position) AS nodes, first(message ORDER BY position, message) AS first_message,
           coalesce(list(DISTINCT (position, name)) FILTER (name IS NOT NULL), []) AS named
    FROM found GROUP BY ALL
)
SELECT * EXCLUDE (first_message, named), severity = 'error' AS refused,
       [node[2] FOR node IN list_sort(named)[:20]] AS node_names,
       first_message || CASE WHEN nodes = 0 OR (nodes = 1 AND contains(first_message, ' ' || node_names[1] || ' ')) THEN ''
                             ELSE ' (' || store.at_nodes(node_names, nodes) || ')' END AS message
FROM grouped;

INSERT INTO store.judged SELECT part_id FROM unjudged;
DROP VIEW new_nodes; DROP TABLE table_faults; DROP TABLE unjudged; DROP TABLE onnxruntime_faults;
