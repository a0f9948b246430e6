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
