-- Derived: the graphs that have been held against every built-in runtime of their framework.
CREATE TABLE store.judged (
    part_id BIGINT NOT NULL  -- The part that holds the graph.
);
