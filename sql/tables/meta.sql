-- Facts about the warehouse itself, and the inputs from which each derived table was last made.
CREATE TABLE store.meta (
    key VARCHAR NOT NULL,  -- What it is about.
    value VARCHAR NOT NULL  -- Its value.
);
