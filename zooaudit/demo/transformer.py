"""A very small BERT classifier with random weights, and the files that the Hugging Face Hub would have beside it."""

import json
import string
from typing import Any

NAME = "minibert"
LAYERS, HIDDEN, INNER, TOKENS = 2, 64, 128, 32
LABELS = ("alarm", "music", "timer", "weather")
VOCABULARY = ("[PAD]", "[UNK]", *string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase))


def package(license_id: str) -> dict[str, str]:
    """The card, the licence, the config and the tokenizer, by file name."""
    config = {
        "model_type": "bert",
        "vocab_size": len(VOCABULARY),
        "hidden_size": HIDDEN,
        "intermediate_size": INNER,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": 1,
        "max_position_embeddings": TOKENS,
        "id2label": dict(enumerate(LABELS)),
    }
    pieces = {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
        "vocab": {piece: number for number, piece in enumerate(VOCABULARY)},
    }
    return {
        "README.md": f"---\nlicense: {license_id.lower()}\n---\n# {NAME}\n\nSimulated: its weights are random.\n",
        "LICENSE": f"SPDX-License-Identifier: {license_id}\n",
        "config.json": json.dumps(config, indent=2),
        "tokenizer.json": json.dumps({"version": "1.0", "pre_tokenizer": {"type": "Whitespace"}, "model": pieces}),
    }


def onnx_model(*, int8_range: float | None = None, ids: str = "int64") -> bytes:
    """With `int8_range`, the matrices are stored as int8, and values beyond that range are cut off."""
    import numpy as np
    from onnx import TensorProto, helper, numpy_helper

    random = np.random.RandomState(0)
    nodes: list[Any] = []
    weights: list[Any] = []

    def node(op_type: str, name: str, *inputs: str, **attrs: Any) -> str:
        nodes.append(helper.make_node(op_type, inputs, [name], name, **attrs))
        return name

    def stored(name: str, values: Any, dtype: str = "float32") -> str:
        weights.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def matrix(name: str, rows: int, columns: int) -> str:
        values = random.normal(0, 0.02, (rows, columns))
        if int8_range is None:
            return stored(f"{name}.weight", values)
        steps = stored(f"{name}.weight_quantized", (values * 127 / int8_range).round().clip(-127, 127), "int8")
        return node("DequantizeLinear", f"{name}.weight", steps, stored(f"{name}.weight_scale", int8_range / 127))

    def dense(name: str, of: str, rows: int = HIDDEN, columns: int = HIDDEN) -> str:
        return node("MatMul", name, of, matrix(name, rows, columns))

    def add_and_norm(name: str, left: str, right: str) -> str:
        added = node("Add", f"{name}.add", left, right)
        return node("LayerNormalization", f"{name}.norm", added, stored(f"{name}.gain", np.ones(HIDDEN)))

    words = node("Gather", "words", matrix("word_embeddings", len(VOCABULARY), HIDDEN), "input_ids")
    state = add_and_norm("embeddings", words, matrix("position_embeddings", TOKENS, HIDDEN))
    for layer in (f"layer.{number}" for number in range(LAYERS)):
        query, key, value = (dense(f"{layer}.{part}", state) for part in ("query", "key", "value"))
        scores = node("MatMul", f"{layer}.scores", query, node("Transpose", f"{layer}.keys", key, perm=[0, 2, 1]))
        scaled = node("Mul", f"{layer}.scaled", scores, stored(f"{layer}.scale", HIDDEN**-0.5))
        mixed = node("MatMul", f"{layer}.mixed", node("Softmax", f"{layer}.shares", scaled), value)
        state = add_and_norm(f"{layer}.attention", state, dense(f"{layer}.output", mixed))
        inner = node("Relu", f"{layer}.relu", dense(f"{layer}.up", state, columns=INNER))
        state = add_and_norm(layer, state, dense(f"{layer}.down", inner, rows=INNER))
    dense("logits", node("ReduceMean", "mean", state, axes=[1], keepdims=0), columns=len(LABELS))
    graph = helper.make_graph(
        nodes,
        NAME,
        [helper.make_tensor_value_info("input_ids", helper.np_dtype_to_tensor_dtype(np.dtype(ids)), [1, TOKENS])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, len(LABELS)])],
        weights,
    )
    opsets = [helper.make_opsetid("", 17)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8, producer_name="zooaudit demo (simulated)")
    return bytes(model.SerializeToString())
