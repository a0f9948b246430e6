-- Attributes of operators in catalogs.
CREATE TABLE store.catalog_attr_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    op_type VARCHAR NOT NULL,  -- The operator.
    name VARCHAR NOT NULL,  -- The attribute.
    key VARCHAR NOT NULL,  -- What a graph writes for it: the id in ncnn, else the name.
    type VARCHAR,  -- Its type, where the catalog gives one.
    default_value VARCHAR,  -- Its default, where the catalog gives one.
    extra VARCHAR  -- Fields that our schema does not know, as JSON.
);
