-- Derived: the pairs of graphs that have been compared.
CREATE TABLE store.graph_diffs (
    old_id BIGINT NOT NULL,  -- The older content.
    new_id BIGINT NOT NULL,  -- The newer content.
    edits BIGINT NOT NULL  -- How many structural changes there are; new weights are not one.
);
