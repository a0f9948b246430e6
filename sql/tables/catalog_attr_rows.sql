-- Attributes of operators in catalogs.
CREATE TABLE store.catalog_attr_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    op_type VARCHAR NOT NULL,  -- The operator.
    name VARCHAR NOT NULL,  -- The attribute.
    key VARCHAR NOT NULL,  -- What a graph writes for it: the id in ncnn, else the name.
    type VARCHAR,  -- Its type as written, where the catalog gives one.
    default_value VARCHAR,  -- Its default, if stated, in one spelling: seven digits, 1 and 0 for booleans, [a, b] for tuples.
    default_key VARCHAR,  -- Key of the attribute whose value is its default.
    required BOOLEAN,  -- A graph must give it.
    choices VARCHAR[],  -- The values that it may have, if they are few.
    extra VARCHAR  -- Fields that have no column, as JSON.
);
