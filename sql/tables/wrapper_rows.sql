-- What was taken off files before they were read.
CREATE TABLE store.wrapper_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    name VARCHAR NOT NULL,  -- The wrapper.
    detail VARCHAR  -- The text of a title or banner.
);
