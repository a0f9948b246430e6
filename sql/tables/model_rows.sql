-- Graphs.
CREATE TABLE store.model_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    framework VARCHAR NOT NULL,  -- mxnet, ncnn, pnnx or onnx.
    ops BIGINT NOT NULL,  -- Top-level operators.
    parameters BIGINT,  -- Elements of all weights; NULL if unknown.
    macs BIGINT,  -- Multiply-accumulates of convolutions and dense layers; NULL if unknown.
    unknown_reason VARCHAR,  -- Why parameters or macs is NULL, and the setting that would help.
    inputs VARCHAR NOT NULL,  -- Names and stated shapes of the inputs, as JSON.
    outputs VARCHAR NOT NULL,  -- Names and stated shapes of the outputs, as JSON.
    written_by VARCHAR,  -- The tool and version that the file names.
    opset BIGINT,  -- ONNX: the opset of the default domain.
    weights_sha256 VARCHAR,  -- SHA-256 of the weights, where they are at hand.
    weights_bytes BIGINT,  -- Size of the weights.
    extra VARCHAR  -- Fields that our schema does not know, as JSON.
);
