-- Defects inside files.
CREATE TABLE store.problem_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    code VARCHAR NOT NULL,  -- Stable name of the kind of problem; bad_line for a line that could not be used.
    message VARCHAR NOT NULL,  -- What is wrong.
    line BIGINT,  -- Its line, from 1.
    pointer VARCHAR,  -- Its JSON pointer or column.
    text VARCHAR,  -- What stood there, up to 4,096 characters.
    partial BOOLEAN NOT NULL,  -- Something did not land because of it.
    severity VARCHAR NOT NULL,  -- error, warning or note.
    companion VARCHAR  -- The role of the companion that it is in; NULL for the lead file.
);
