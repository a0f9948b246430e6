-- One row per operator in every version of every catalog.
CREATE VIEW history.catalog_ops AS
SELECT v.source, v.path, c.framework, o.op_type, o.category, o.type_index, o.weights, o.extra::JSON AS extra,
       v.version_id, v.lineage, v.version_at, v.is_current
FROM store.version_parts v JOIN store.catalog_rows c USING (part_id) JOIN store.catalog_op_rows o USING (part_id);

-- One row per operator that a catalog in the zoo lists.
CREATE VIEW catalog_ops AS
SELECT * EXCLUDE (lineage, version_at, is_current) FROM history.catalog_ops WHERE is_current;

-- One row per attribute of an operator in every version of every catalog.
CREATE VIEW history.catalog_attrs AS
SELECT v.source, v.path, c.framework, a.op_type, a.name, a.key, a.type, a.default_value, a.required,
       a.extra::JSON AS extra, v.version_id, v.lineage, v.version_at, v.is_current
FROM store.version_parts v JOIN store.catalog_rows c USING (part_id) JOIN store.catalog_attr_rows a USING (part_id);

-- One row per attribute of an operator that a catalog in the zoo lists.
CREATE VIEW catalog_attrs AS
SELECT * EXCLUDE (lineage, version_at, is_current) FROM history.catalog_attrs WHERE is_current;
