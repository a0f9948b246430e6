-- Derived: the baseline of each lineage of catalogs.
CREATE TABLE store.catalog_pairs (
    version_id BIGINT NOT NULL,  -- The head of the lineage.
    baseline_id BIGINT NOT NULL,  -- The version that it is compared with.
    old_part BIGINT NOT NULL,  -- The part that holds the baseline.
    new_part BIGINT NOT NULL  -- The part that holds the head.
);
