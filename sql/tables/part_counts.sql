-- How many rows of each part landed in each table, so that `zooaudit doctor` notices one that went or came.
CREATE TABLE store.part_counts (
    part_id BIGINT NOT NULL,  -- The part.
    table_name VARCHAR NOT NULL,  -- The table, in the schema store.
    row_count BIGINT NOT NULL  -- Its rows there.
);
