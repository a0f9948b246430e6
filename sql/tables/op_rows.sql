-- Operator nodes.
CREATE TABLE store.op_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    position INTEGER NOT NULL,  -- The node's number in file order, from 0; nested nodes follow the top-level ones.
    parent INTEGER,  -- Position of the node whose subgraph or function holds it.
    line BIGINT,  -- Its line, in formats that have lines.
    name VARCHAR NOT NULL,  -- Its name, which need not be unique.
    op_type VARCHAR NOT NULL,  -- Its operator, as written.
    op_kind VARCHAR NOT NULL,  -- Framework-neutral kind: conv, depthwise_conv, dense, pool, norm, activation, layout, cast and so on.
    attrs VARCHAR NOT NULL,  -- Its attributes by name, as written, as JSON.
    attr_keys VARCHAR[] NOT NULL,  -- The attribute keys that a runtime would judge.
    essence VARCHAR NOT NULL,  -- The attributes that differ from their defaults, in one spelling, as JSON.
    producers INTEGER[] NOT NULL,  -- Per data input, the position of the node that feeds it, or -1 - k for the graph's input k.
    ports INTEGER[] NOT NULL,  -- Per data input, which output of that node.
    output_shapes BIGINT[][],  -- Shape of each output; NULL where unknown.
    parameters BIGINT,  -- Elements of its weights.
    macs BIGINT,  -- Its multiply-accumulates.
    workload_id VARCHAR,  -- For a convolution or dense layer, the framework-neutral workload.
    extra VARCHAR  -- Fields that our schema does not know, as JSON.
);
