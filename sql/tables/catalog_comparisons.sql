-- Derived: the pairs of catalogs that have been compared.
CREATE TABLE store.catalog_comparisons (
    old_part BIGINT NOT NULL,  -- The part that holds the earlier catalog.
    new_part BIGINT NOT NULL  -- The part that holds the later one.
);
