-- Graphs.
CREATE TABLE store.model_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    framework VARCHAR NOT NULL,  -- mxnet, ncnn, pnnx or onnx.
    ops BIGINT NOT NULL,  -- Top-level operators.
    parameters BIGINT,  -- Elements of all weights; NULL if unknown.
    macs BIGINT,  -- Multiply-accumulates of convolutions and dense layers; NULL if unknown.
    unknown_reason VARCHAR,  -- Why parameters or macs is NULL, and the setting that would help.
    inputs VARCHAR NOT NULL,  -- Names, types and stated shapes of the inputs, as JSON.
    outputs VARCHAR NOT NULL,  -- Names, types and stated shapes of the outputs, as JSON.
    written_by VARCHAR,  -- The tool and version that the file names.
    opset BIGINT,  -- ONNX: the opset of the default domain.
    weights_sha256 VARCHAR,  -- SHA-256 of the weights, where they are at hand.
    weights_bytes BIGINT,  -- Size of the weights.
    extra VARCHAR  -- Fields that our schema does not know, as JSON.
);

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

-- What each ONNX graph needs of a runtime: one row for its versions, and one for each way in which it uses an operator.
CREATE TABLE store.need_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    positions INTEGER[] NOT NULL,  -- The nodes that have this need; empty for the versions.
    need VARCHAR NOT NULL  -- The versions; or the operator with its domain, opset, types and attributes. As JSON.
);

-- Derived: the graphs that have been held against every built-in runtime of their framework.
CREATE TABLE store.judged (
    part_id BIGINT NOT NULL  -- The part that holds the graph.
);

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

-- Derived: the pairs of graphs that have been compared.
CREATE TABLE store.graph_diffs (
    old_id BIGINT NOT NULL,  -- The older content.
    new_id BIGINT NOT NULL,  -- The newer content.
    edits BIGINT NOT NULL  -- How many structural changes there are; new weights are not one.
);

-- Derived: how one graph differs from another.
CREATE TABLE store.graph_change_rows (
    old_id BIGINT NOT NULL,  -- The older content.
    new_id BIGINT NOT NULL,  -- The newer content.
    number INTEGER NOT NULL,  -- Orders the changes of a graph, from 1.
    change VARCHAR NOT NULL,  -- added, removed, replaced, attribute, rewired, input, output, opset, framework or weights.
    text VARCHAR NOT NULL,  -- The change in words.
    node VARCHAR,  -- The node, input or output, by its new name unless it was removed.
    op_type VARCHAR,  -- The node's operator.
    field VARCHAR,  -- The attribute; or inputs, name, dtype, shape or opset.
    before VARCHAR,  -- What it was.
    after VARCHAR,  -- What it is.
    line BIGINT,  -- The node's line in the newer file.
    effect VARCHAR  -- Of a change to an input or output: breaking if callers must change, else compatible.
);

-- Versions of graphs that were found equal to their baseline. One can take the baseline's place when an upgrade of the
-- reader makes older versions impossible to compare.
CREATE TABLE store.unedited_graphs (
    version_id BIGINT NOT NULL  -- The version.
);

-- Which weights each operator uses. Drift needs it to see weights that only changed places.
CREATE TABLE store.op_weight_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    position INTEGER NOT NULL,  -- The operator.
    weights_key VARCHAR NOT NULL  -- Identifies its weights among those of the model.
);

-- The operator that gives each named output of a graph. Drift needs it to see outputs that swapped names.
CREATE TABLE store.output_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    name VARCHAR NOT NULL,  -- The output's name.
    position INTEGER NOT NULL,  -- The operator.
    port INTEGER NOT NULL  -- Which output of the operator it is.
);

-- The types of the weights of graphs whose tensors are not listed: those of ncnn, pnnx and MXNet.
CREATE TABLE store.weight_type_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    dtype VARCHAR NOT NULL,  -- The type, as NumPy names it.
    elements BIGINT NOT NULL  -- How many weights have it.
);
