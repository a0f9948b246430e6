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
