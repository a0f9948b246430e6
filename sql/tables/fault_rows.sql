-- What a runtime refuses or gets wrong in a graph, as far as only its reader can see it.
CREATE TABLE store.fault_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    code VARCHAR NOT NULL,  -- Stable name of the kind of fault.
    subject VARCHAR NOT NULL,  -- The operator or attribute that it is about.
    message VARCHAR NOT NULL,  -- What is wrong.
    refused BOOLEAN NOT NULL,  -- The graph does not load because of it.
    position INTEGER,  -- The node.
    line BIGINT,  -- Its line.
    runtime VARCHAR,  -- The runtime that it holds for; NULL for all of the framework.
    severity VARCHAR NOT NULL  -- How much it matters when the graph loads all the same.
);
