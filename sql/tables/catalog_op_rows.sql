-- Operators in catalogs.
CREATE TABLE store.catalog_op_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    op_type VARCHAR NOT NULL,  -- The operator.
    category VARCHAR,  -- The catalog's own grouping.
    type_index INTEGER,  -- Its number in binary graphs.
    weights VARCHAR[],  -- Its weights, in the order in which they are stored.
    extra VARCHAR  -- Fields that our schema does not know, as JSON.
);
