-- Operator catalogs.
CREATE TABLE store.catalog_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    framework VARCHAR  -- The framework that it describes.
);
