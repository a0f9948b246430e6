-- One row per catalog in the zoo, with the figures that the expectation suite judges.
-- operators: The operators that it lists.
-- attributes: Their attributes.
-- repeated_names: Attributes whose name another id of the same operator has too.
-- repeated_indexes: Operators whose type index another one has too.
-- dangling_defaults: In a chaiNNer schema, defaults that name a parameter which their layer does not have.
CREATE VIEW catalog_summaries AS
WITH listed AS (
    SELECT part_id, count(*) AS operators, count(type_index) - count(DISTINCT type_index) AS repeated_indexes
    FROM store.catalog_op_rows GROUP BY part_id
), attrs AS (
    SELECT part_id, count(*) AS attributes, count(*) - count(DISTINCT (op_type, name)) AS repeated_names,
           count(*) FILTER (default_key IS NULL AND regexp_matches(default_value, '^[A-Za-z_]')) AS worded
    FROM store.catalog_attr_rows GROUP BY part_id
)
SELECT v.source, v.path, c.framework, operators, coalesce(attributes, 0) AS attributes, repeated_names, repeated_indexes,
       if(v.format = 'ncnn-schema' AND v.status = 'ok', worded, NULL) AS dangling_defaults
FROM store.version_parts v JOIN store.catalog_rows c USING (part_id) JOIN listed USING (part_id)
LEFT JOIN attrs USING (part_id)
WHERE v.is_current;
