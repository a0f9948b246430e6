-- Framework-neutral convolutions and dense layers, each once.
CREATE TABLE store.workload_rows (
    workload_id VARCHAR NOT NULL,  -- The same for the same layer in any graph or tuning log.
    op VARCHAR NOT NULL,  -- conv2d, depthwise_conv2d, conv2d_transpose, dense, or their kin of other ranks.
    input BIGINT[] NOT NULL,  -- N, C and the spatial sizes; for dense, rows and inputs.
    kernel BIGINT[] NOT NULL,  -- O, I/groups and the spatial sizes; transposed, I first; for dense, outputs and inputs.
    strides BIGINT[],  -- Per spatial axis.
    padding BIGINT[],  -- Before each spatial axis, then after each.
    dilation BIGINT[],  -- Per spatial axis.
    output_padding BIGINT[],  -- Per spatial axis, when transposed.
    groups BIGINT,  -- Groups of channels.
    dtype VARCHAR NOT NULL,  -- Type of the input's elements.
    out_dtype VARCHAR NOT NULL,  -- Type of the output's elements.
    layout VARCHAR,  -- Order of the axes in memory.
    macs BIGINT,  -- Multiply-accumulates of one call.
    label VARCHAR NOT NULL  -- The workload in a few words.
);

-- The built-in runtimes.
CREATE TABLE store.runtimes (
    runtime VARCHAR NOT NULL,  -- Its name, as the runtime setting and --runtime take it.
    framework VARCHAR NOT NULL,  -- The framework whose graphs it loads.
    version VARCHAR NOT NULL,  -- Its release.
    is_default BOOLEAN NOT NULL  -- It judges the models of its framework that have no runtime setting.
);

-- Operators of the built-in runtimes, under each of their names.
CREATE TABLE store.runtime_op_rows (
    runtime VARCHAR NOT NULL,  -- The built-in runtime.
    op_type VARCHAR NOT NULL,  -- The operator.
    category VARCHAR,  -- The catalog's own grouping.
    type_index INTEGER,  -- Its number in binary graphs.
    weights VARCHAR[],  -- Its weights, in the order in which they are stored; NULL where the catalog does not say.
    complete BOOLEAN NOT NULL,  -- All of its entry could be read.
    alias_of VARCHAR,  -- The operator of which this is another name.
    built BOOLEAN,  -- A stock build of the runtime has it.
    unknown_attrs VARCHAR,  -- What the runtime does with an attribute that it does not know: refused or ignored.
    extra VARCHAR  -- Fields that have no column, as JSON.
);

-- Attributes of the operators of the built-in runtimes, repeated for each alias.
CREATE TABLE store.runtime_attr_rows (
    runtime VARCHAR NOT NULL,  -- The built-in runtime.
    op_type VARCHAR NOT NULL,  -- The operator.
    name VARCHAR NOT NULL,  -- The attribute.
    key VARCHAR NOT NULL,  -- What a graph writes for it: the id in ncnn, else the name.
    type VARCHAR,  -- Its type as written, where the catalog gives one.
    default_value VARCHAR,  -- Its default, if stated, in one spelling: seven digits, 1 and 0 for booleans, [a, b] for tuples.
    default_key VARCHAR,  -- Key of the attribute whose value is its default.
    required BOOLEAN,  -- A graph must give it.
    choices VARCHAR[],  -- The values that it may have, if they are few.
    extra VARCHAR  -- Fields that have no column, as JSON.
);
