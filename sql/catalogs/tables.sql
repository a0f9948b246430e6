-- Operator catalogs.
CREATE TABLE store.catalog_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    framework VARCHAR  -- The framework that it describes.
);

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

-- Derived: the baseline of each lineage of catalogs.
CREATE TABLE store.catalog_pairs (
    version_id BIGINT NOT NULL,  -- The head of the lineage.
    baseline_id BIGINT NOT NULL,  -- The version that it is compared with.
    old_part BIGINT NOT NULL,  -- The part that holds the baseline.
    new_part BIGINT NOT NULL  -- The part that holds the head.
);

-- Derived: the pairs of catalogs that have been compared.
CREATE TABLE store.catalog_comparisons (
    old_part BIGINT NOT NULL,  -- The part that holds the earlier catalog.
    new_part BIGINT NOT NULL  -- The part that holds the later one.
);

-- Derived: how the catalogs of each compared pair differ.
CREATE TABLE store.catalog_differences (
    old_part BIGINT NOT NULL,  -- The part that holds the earlier catalog.
    new_part BIGINT NOT NULL,  -- The part that holds the later one.
    op_type VARCHAR NOT NULL,  -- The operator, by its earlier name.
    attribute VARCHAR,  -- The attribute, by its earlier name; NULL for a change of the operator itself.
    key VARCHAR,  -- What a graph wrote for the attribute: the id in ncnn, else the name.
    change VARCHAR NOT NULL,  -- added, removed, renamed, renumbered, retyped, default, required, choices, weights or built.
    effect VARCHAR NOT NULL,  -- breaking; silent (graphs load and behave differently); or harmless.
    before VARCHAR,  -- The earlier name, number, type, default, values or weights.
    after VARCHAR  -- The same now.
);
