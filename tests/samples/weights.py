"""Checkpoints with invented values."""

import json
import struct
from pathlib import Path

import numpy as np
from onnx import external_data_helper, helper

from samples.mxnet_onnx import onnx_model

PYTORCH = Path(__file__).parents[1] / "weights/pytorch"
_SAFETENSORS = {"float32": "F32", "float16": "F16", "bfloat16": "BF16", "int64": "I64", "int8": "I8", "bool": "BOOL"}
_GGUF = {"float32": 0, "float16": 1}
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 5000\n"


def matrix(seed, shape=(4, 8), dtype="float32"):
    return np.random.default_rng(seed).normal(size=shape).astype(dtype)


def safetensors_of(header, data=b""):
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def safetensors(tensors, metadata=None):
    header, data = {"__metadata__": metadata} if metadata else {}, b""
    for name, values in tensors.items():
        extent = [len(data), len(data) + values.nbytes]
        header[name] = {"dtype": _SAFETENSORS[values.dtype.name], "shape": values.shape, "data_offsets": extent}
        data += values.tobytes()
    return safetensors_of(header, data)


def sharded(*shards):
    """An index and its shards, by file name."""
    names = [f"model-{number:05}-of-{len(shards):05}.safetensors" for number in range(1, len(shards) + 1)]
    places = {tensor: name for name, shard in zip(names, shards, strict=True) for tensor in shard}
    index = json.dumps({"metadata": {"total_size": 0}, "weight_map": places}, indent=1).encode()
    return {"model.safetensors.index.json": index, **dict(zip(names, map(safetensors, shards), strict=True))}


def gguf(tensors, keys=None, order="<"):
    """A tensor is an array, or (type, shape, bytes)."""

    def pack(codes, *values):
        return struct.pack(order + codes, *values)

    def typed(value):
        if isinstance(value, list):
            return 9, pack("IQ", typed(value[0])[0], len(value)) + b"".join(typed(item)[1] for item in value)
        return (8, pack("Q", len(value.encode())) + value.encode()) if isinstance(value, str) else (4, pack("I", value))

    keys = {"general.architecture": "made-up", **(keys or {})}
    head, data = b"GGUF" + pack("IQQ", 3, len(tensors), len(keys)), b""
    for key, value in keys.items():
        head += typed(key)[1] + pack("I", typed(value)[0]) + typed(value)[1]
    for name, each in tensors.items():
        if isinstance(each, np.ndarray):
            each = _GGUF[each.dtype.name], each.shape, each.astype(each.dtype.newbyteorder(order)).tobytes()
        kind, shape, content = each
        head += typed(name)[1] + pack(f"I{len(shape)}QIQ", len(shape), *shape[::-1], kind, len(data))
        data += content + bytes(-len(content) % 32)
    return head + bytes(-len(head) % 32) + data


def gguf_splits(*splits):
    totals = {"split.count": len(splits), "split.tensors.count": sum(map(len, splits))}
    return {
        f"net-{number + 1:05}-of-{len(splits):05}.gguf": gguf(tensors, {"split.no": number, **totals})
        for number, tensors in enumerate(splits)
    }


def onnx_with_data(values, location, note=""):
    """A model that multiplies by the values, and the file that holds them after 8 other bytes."""
    model = onnx_model([helper.make_node("MatMul", ["x", "w"], ["y"])], {"x": [1, len(values)]}, {"w": values})
    model.graph.node[0].doc_string = note
    (tensor,) = model.graph.initializer
    external_data_helper.set_external_data(tensor, location, 8, values.nbytes)
    tensor.ClearField("raw_data")
    return {"model.onnx": model.SerializeToString(), location: bytes(8) + values.tobytes()}


SAMPLES = {
    "safetensors": {"net.safetensors": safetensors({"w": matrix(0), "b": matrix(1, 4, "float16")}, {"format": "pt"})},
    "gguf": {"net.gguf": gguf({"w": matrix(0), "q": (8, (32,), b"\0<" + bytes(range(32)))}, {"words": ["a", "b"]})},
    "pytorch": {"net.pt": (PYTORCH / "zip.pt").read_bytes()},
}
