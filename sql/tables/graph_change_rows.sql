-- Derived: how one graph differs from another.
CREATE TABLE store.graph_change_rows (
    old_id BIGINT NOT NULL,  -- The older content.
    new_id BIGINT NOT NULL,  -- The newer content.
    number INTEGER NOT NULL,  -- Orders the changes of a graph, from 1.
    change VARCHAR NOT NULL,  -- added, removed, replaced, attribute, rewired, input, output, framework or weights.
    text VARCHAR NOT NULL,  -- The change in words.
    node VARCHAR,  -- The node, input or output, by its new name unless it was removed.
    op_type VARCHAR,  -- The node's operator.
    field VARCHAR,  -- The attribute; or inputs, name or shape.
    before VARCHAR,  -- What it was.
    after VARCHAR,  -- What it is.
    line BIGINT  -- The node's line in the newer file.
);
