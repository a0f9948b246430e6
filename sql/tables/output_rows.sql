-- The operator that gives each named output of a graph. Drift needs it to see outputs that swapped names.
CREATE TABLE store.output_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    name VARCHAR NOT NULL,  -- The output's name.
    position INTEGER NOT NULL,  -- The operator.
    port INTEGER NOT NULL  -- Which output of the operator it is.
);
