-- Which weights each operator uses. Drift needs it to see weights that only changed places.
CREATE TABLE store.op_weight_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    position INTEGER NOT NULL,  -- The operator.
    weights_key VARCHAR NOT NULL  -- Identifies its weights among those of the model.
);
