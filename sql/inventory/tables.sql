-- Each variant of each model, for as long as nothing about it changed. Past rows are never rewritten.
CREATE TABLE store.variants (
    source VARCHAR NOT NULL,  -- Name of the source.
    path VARCHAR NOT NULL,  -- Path of the model's lead file.
    lineage VARCHAR NOT NULL,  -- The path without its date and version.
    version_id BIGINT NOT NULL,  -- This version of the file.
    model VARCHAR NOT NULL,  -- The model: from the path pattern or the config, else its folder's name or its file's.
    label VARCHAR,  -- What the file's name says besides the model's, such as q4f16 or decoder_merged.
    precision VARCHAR,  -- The type that holds most elements of its weights, such as fp32, int8 or Q4_K_M; without the weights, the one that its name states.
    framework VARCHAR,  -- onnx, tflite, openvino, ncnn, pnnx, mxnet, safetensors, gguf or pytorch.
    status VARCHAR NOT NULL,  -- ok, partial or rejected; or pointer, if Git LFS stands in for the file or a shard.
    sha256 VARCHAR,  -- SHA-256 of the lead file; for a Git LFS pointer, of the file that it stands for.
    bytes BIGINT,  -- Size of the lead file and its companions.
    parameters BIGINT,  -- Elements of all weights; NULL if unknown.
    macs BIGINT,  -- Multiply-accumulates; NULL if unknown.
    loads BOOLEAN,  -- Whether its runtime would load it; false if it is damaged, and NULL where that cannot be told.
    changed_at TIMESTAMP NOT NULL,  -- When its graph or weights last changed, or were first seen, UTC.
    is_newest BOOLEAN NOT NULL,  -- No later date or version of it stands in the zoo.
    license VARCHAR,  -- Its licence, as written; NULL if none is stated.
    license_id VARCHAR,  -- The same as an SPDX id or expression; NULL if it is none.
    license_origin VARCHAR,  -- The file that states it, with the key if that is the model's own file.
    license_statements VARCHAR[] NOT NULL,  -- Every licence that its package and its file state, each with its origin.
    license_keys VARCHAR[] NOT NULL,  -- The same in one spelling, to compare them.
    refused_licenses VARCHAR[],  -- Those that the policy does not allow; NULL if there is no policy.
    from_run INTEGER NOT NULL,  -- The first run that saw it so.
    until_run INTEGER  -- The first run that no longer did; NULL while it stands.
);

-- Each file of each model's package, for as long as nothing about it changed.
CREATE TABLE store.package_versions (
    source VARCHAR NOT NULL,  -- Name of the source.
    path VARCHAR NOT NULL,  -- Path of the file.
    model VARCHAR NOT NULL,  -- The model that it describes or serves.
    role VARCHAR NOT NULL,  -- card, license, config, tokenizer, chat_template or labels.
    sha256 VARCHAR,  -- SHA-256 of the file; for a Git LFS pointer, of the file that it stands for.
    bytes BIGINT NOT NULL,  -- Its size.
    problem VARCHAR,  -- Why a program could not use it.
    unread VARCHAR,  -- Why it was not looked into.
    settings VARCHAR NOT NULL,  -- Its settings by dotted key, each as text. A long value is its size and a hash.
    entries BIGINT,  -- The ids of a vocabulary, or the lines of a list.
    serves VARCHAR[] NOT NULL,  -- The paths of the variants that it is for.
    from_run INTEGER NOT NULL,  -- The first run that saw it so.
    until_run INTEGER  -- The first run that no longer did; NULL while it stands.
);

-- The model and the file that each series measures, for as long as that did not change.
CREATE TABLE store.series_files (
    series_id VARCHAR NOT NULL,  -- The series.
    model VARCHAR,  -- The model, as the inventory names it; else as the series does, less a precision.
    precision VARCHAR,  -- The precision that the result states, else that of its file.
    source VARCHAR,  -- Source of the model's file.
    model_path VARCHAR,  -- The file that was measured; NULL if none fits, or several do.
    stale BOOLEAN,  -- It states another hash than its file has, or the file changed after it was measured; NULL with no file.
    note VARCHAR,  -- Why it is stale, or has no file.
    from_run INTEGER NOT NULL,  -- The first run that saw it so.
    until_run INTEGER  -- The first run that no longer did; NULL while it stands.
);

-- The limits of the config's [[budget]] blocks; a block with both a max and a min gives two rows.
CREATE TABLE store.budgets (
    budget VARCHAR NOT NULL,  -- The limit and what it applies to, in a few words.
    model VARCHAR NOT NULL,  -- Glob of the model.
    device VARCHAR NOT NULL,  -- Glob of the device.
    runtime VARCHAR NOT NULL,  -- Glob of the runtime.
    metric VARCHAR NOT NULL,  -- Glob of the metric.
    bound VARCHAR NOT NULL,  -- max, min or within.
    amount DOUBLE NOT NULL,  -- The limit, in unit.
    unit VARCHAR NOT NULL,  -- The unit: s for every time. Only series in this unit match, unless the bound is within.
    precision VARCHAR,  -- Glob of the precision, in lower case; NULL for all.
    of_precision VARCHAR,  -- For within: glob of the other variant's precision; NULL for the same.
    of_device VARCHAR,  -- For within: glob of its device; NULL for the same.
    of_runtime VARCHAR  -- For within: glob of its runtime; NULL for the same.
);
