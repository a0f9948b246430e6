-- Operators in catalogs.
CREATE TABLE store.catalog_op_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    op_type VARCHAR NOT NULL,  -- The operator.
    category VARCHAR,  -- The catalog's own grouping.
    type_index INTEGER,  -- Its number in binary graphs.
    weights VARCHAR[],  -- Its weights, in the order in which they are stored; NULL where the catalog does not say.
    complete BOOLEAN NOT NULL,  -- All of its entry could be read.
    alias_of VARCHAR,  -- The operator of which this is another name.
    built BOOLEAN,  -- A stock build of the runtime has it.
    unknown_attrs VARCHAR,  -- What the runtime does with an attribute that it does not know: refused or ignored.
    extra VARCHAR  -- Fields that have no column, as JSON.
);
