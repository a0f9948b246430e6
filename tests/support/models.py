"""Small ONNX models and the files of their packages. All of it is made up."""

import hashlib
import json

import numpy as np
from onnx import TensorProto, helper, numpy_helper

HEADER = "model,precision,device,metric,value,unit,measured_at\n"
MIT = """MIT License

Copyright (c) 2031 The zoo

Permission is hereby granted, free of charge, to any person obtaining a copy
of this software and associated documentation files, to deal in it without restriction.
"""


def encoder(seed=0, dtype="float32", layers=2, words=16, metadata=None):
    """An embedding of `words` by 32, and dense layers of 32 by 32 whose weights have that type."""
    draw = np.random.default_rng(seed)
    weights = [numpy_helper.from_array(draw.normal(0, 0.1, (words, 32)).astype("float32"), "word_embeddings")]
    nodes = [helper.make_node("Gather", ["word_embeddings", "ids"], ["h0"], "embed")]
    for layer in range(layers):
        name, values = f"w{layer}", draw.uniform(1, 100, (32, 32)).astype(dtype)
        weights.append(numpy_helper.from_array(values, name if dtype == "float32" else f"{name}_stored"))
        if dtype == "float16":
            nodes.append(helper.make_node("Cast", [f"{name}_stored"], [name], f"cast{layer}", to=TensorProto.FLOAT))
        elif dtype != "float32":
            weights.append(numpy_helper.from_array(np.array(0.01, "float32"), f"{name}_scale"))
            nodes.append(helper.make_node("DequantizeLinear", [f"{name}_stored", f"{name}_scale"], [name], f"d{layer}"))
        nodes.append(helper.make_node("MatMul", [f"h{layer}", name], [f"h{layer + 1}"], f"dense{layer}"))
    inputs = [helper.make_tensor_value_info("ids", TensorProto.INT64, [1, 4])]
    outputs = [helper.make_tensor_value_info(f"h{layers}", TensorProto.FLOAT, [1, 4, 32])]
    graph = helper.make_graph(nodes, "encoder", inputs, outputs, weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    helper.set_model_props(model, metadata or {})
    return model.SerializeToString()


def card(license, text="It exists for a test."):
    return f"---\nlicense: {license}\n---\n# A model\n\n{text}\n"


def tokenizer(words=16):
    return json.dumps({"version": "1.0", "model": {"vocab": {f"word{number}": number for number in range(words)}}})


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def pointer(content):
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{sha256(content)}\nsize {len(content)}\n"
