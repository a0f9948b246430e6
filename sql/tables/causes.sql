-- Derived: what each built-in runtime refuses or gets wrong in each graph, whatever the config says.
CREATE TABLE store.causes (
    part_id BIGINT NOT NULL,  -- The part that holds the graph.
    runtime VARCHAR,  -- The built-in runtime; NULL for a framework that has none.
    code VARCHAR NOT NULL,  -- Stable name of the kind of fault.
    subject VARCHAR NOT NULL,  -- The operator, attribute or part of the file that it is about.
    refused BOOLEAN NOT NULL,  -- The graph does not load because of it.
    severity VARCHAR NOT NULL,  -- error if the graph is refused, else warning or note.
    message VARCHAR NOT NULL,  -- What is wrong, and at which nodes.
    nodes INTEGER NOT NULL,  -- How many nodes it is about.
    node_names VARCHAR[] NOT NULL,  -- The first 20 of them.
    line BIGINT,  -- Line of the first.
    custom_op VARCHAR  -- The name in custom_ops that waives it.
);
