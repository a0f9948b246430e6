-- The shape of what was read.
CREATE TABLE store.field_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    name VARCHAR NOT NULL,  -- The field or column; (layout) for the version of the layout.
    type VARCHAR NOT NULL,  -- Its JSON type, or the version of the layout.
    known BOOLEAN NOT NULL,  -- Our schema lists it.
    example VARCHAR  -- A value of a field that our schema does not list.
);
