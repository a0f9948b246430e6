-- Stored tensors, of checkpoints and of graphs.
CREATE TABLE store.tensor_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    name VARCHAR NOT NULL,  -- Its name in the file.
    dtype VARCHAR NOT NULL,  -- Its type as NumPy names it, such as float16 or int4; or GGUF's block type, such as Q4_K.
    shape BIGINT[] NOT NULL,  -- Its sizes, outermost first.
    elements BIGINT NOT NULL,  -- The number of its values.
    bytes BIGINT,  -- Its size as stored. Bytes that it shares with an earlier tensor count there.
    nans BIGINT,  -- Values that are NaN or infinite; NULL if it was not scanned.
    infinities BIGINT,  -- Of those, the infinite ones.
    minus_infinities BIGINT,  -- Of those, the ones that are minus infinity.
    zeros BIGINT,  -- Values that are zero; in a block type, those of the blocks whose scales are zero.
    values_hash VARCHAR  -- XXH3 of its stored values, which tells a change but is no signature; NULL if they were not read.
);

-- Models that are weights alone.
CREATE TABLE store.checkpoint_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    framework VARCHAR NOT NULL,  -- safetensors, gguf or pytorch.
    parameters BIGINT NOT NULL,  -- Elements of all tensors; those that tensors share count once.
    weights_sha256 VARCHAR,  -- A hash of all tensors that depends on neither their names nor their order.
    weights_bytes BIGINT,  -- Size of the tensors.
    file_type VARCHAR  -- GGUF's own name for its mix of types, such as Q4_K_M.
);

-- What model files state about themselves.
CREATE TABLE store.metadata_rows (
    part_id BIGINT NOT NULL,  -- The part of a content that the row was read from.
    key VARCHAR NOT NULL,  -- The key as written, such as general.license; config.KEY if it is from config.json.
    value VARCHAR,  -- Text as it is, and anything else as JSON; NULL for a list of over 64 items.
    items BIGINT  -- The length of a list, such as a vocabulary.
);
