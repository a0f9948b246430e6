"""The readers of safetensors and GGUF."""

import gzip
import struct

import numpy as np
import pytest
from samples.weights import LFS_POINTER, gguf, gguf_splits, matrix, safetensors, safetensors_of, sharded
from support.reading import read, read_files

from zooaudit.weights.rows import Checkpoint, Metadata, Tensor

SHARDS = sharded({"a": matrix(0)}, {"b": matrix(1), "c": matrix(2)})
INDEX, FIRST, SECOND = SHARDS
SPLITS = gguf_splits({"a": matrix(0)}, {"b": matrix(1)})
LEAD, REST = SPLITS


def entry(dtype="F32", shape=(2,), begin=0, end=8):
    return {"dtype": dtype, "shape": shape, "data_offsets": [begin, end]}


def without(files, name):
    return {key: content for key, content in files.items() if key != name}


def test_safetensors_with_its_metadata_and_config():
    tensors = {"w": np.float16([[1, np.nan], [0, -np.inf]]), "step": np.array(7), "none": np.zeros((0, 3), "float32")}
    config = {"config.json": '{"model_type": "bert", "architectures": ["BertModel"], "layers": 2}'}
    result = read(safetensors(tensors, {"license": "MIT"}), "model.safetensors", config)
    assert [each[:9] for each in result[Tensor]] == [
        ("w", "float16", [2, 2], 4, 8, 2, 1, 1, 1),
        ("step", "int64", [], 1, 8, 0, 0, 0, 0),
        ("none", "float32", [0, 3], 0, 0, 0, 0, 0, 0),
    ]
    assert (result[Checkpoint][0].parameters, result[Checkpoint][0].weights_bytes) == (5, 16)
    assert {each.key: each.value for each in result[Metadata]} == {
        "license": "MIT",
        "config.architectures": '["BertModel"]',
        "config.model_type": "bert",
    }


def test_shards_and_gzip_give_the_rows_of_one_plain_file():
    whole = safetensors({"a": matrix(0), "b": matrix(1), "c": matrix(2)})
    saved_index = {**SHARDS, INDEX: SHARDS[INDEX].decode().replace("\n", "\r\n").encode("utf-16")}
    for other in (*map(read_files, (SHARDS, without(SHARDS, INDEX), saved_index)), read(gzip.compress(whole))):
        assert (other[Tensor], other[Checkpoint]) == (read(whole)[Tensor], read(whole)[Checkpoint])


@pytest.mark.parametrize("order", "<>")
def test_gguf_in_either_byte_order(order):
    keys = {"general.license": "mit", "general.file_type": 15, "tokens": ["word"] * 100, "tags": ["a", "b"]}
    blocks = b"".join(struct.pack(f"{order}e", scale) + bytes(32) for scale in (1, np.nan))
    result = read(gguf({"w": np.float32([[0, 1, np.inf]] * 2), "q": (8, (2, 32), blocks)}, keys, order))
    assert [each[:6] for each in result[Tensor]] == [
        ("w", "float32", [2, 3], 6, 24, 2),
        ("q", "Q8_0", [2, 32], 64, 68, 32),
    ]
    assert (result[Checkpoint][0].parameters, result[Checkpoint][0].file_type) == (70, "Q4_K_M")
    assert {("general.license", "mit", None), ("tokens", None, 100), ("tags", '["a", "b"]', 2)} < set(result[Metadata])


def test_splits_add_up():
    assert [each.name for each in read_files(SPLITS)[Tensor]] == ["a", "b"]


def test_a_type_from_the_future_is_listed_but_not_scanned():
    for data in (gguf({"w": (99, (2,), bytes(8))}), safetensors_of({"w": entry("F3")}, bytes(8))):
        result = read(data)
        assert (result.status, result[Checkpoint][0].parameters, result[Tensor][0].nans) == ("ok", 2, None)


def test_a_vocabulary_alone_is_no_model():
    result = read(gguf({}))
    assert (result.status, result[Checkpoint]) == ("ok", [])


DAMAGED = {
    "before the end of the tensor w": {"x": safetensors_of({"w": entry()}, bytes(7))},
    "1 bytes after its last tensor": {"x": safetensors_of({"w": entry()}, bytes(9))},
    "does not fit float32 of shape [3]": {"x": safetensors_of({"w": entry(shape=[3])}, bytes(8))},
    "v overlaps": {"x": safetensors_of({"w": entry(), "v": entry(begin=4, end=12)}, bytes(12))},
    "at /w/shape/0": {"x": safetensors_of({"w": entry(shape=[-2])}, bytes(8))},
    f"shard {SECOND} is missing": without(SHARDS, SECOND),
    f"shard {FIRST} is missing": {SECOND: SHARDS[SECOND]},
    f"shard {SECOND} is a Git LFS pointer": {**SHARDS, SECOND: LFS_POINTER},
    f"in its shard {SECOND}: it ends after": {**SHARDS, SECOND: SHARDS[SECOND][:-1]},
    f"shard {SECOND} is not in the format": {**SHARDS, SECOND: gguf({"b": matrix(1)})},
    f"tensor c in {SECOND}, which lacks it": {**SHARDS, SECOND: safetensors({"b": matrix(1)})},
    "../a.safetensors lies outside": {INDEX: '{"weight_map": {"a": "../a.safetensors"}}'},
    "the JSON ends early": {**SHARDS, INDEX: SHARDS[INDEX][:-20]},
    "before the end of the tensor q": {"x": gguf({"q": matrix(0)})[:-1]},
    "before the end of its header": {"x": gguf({"q": matrix(0)})[:50]},
    "which Q8_0 cannot hold": {"x": gguf({"q": (8, (32, 31), bytes(2000))})},
    "GGUF version 1": {"x": b"GGUF\1\0\0\0" + bytes(16)},
    "at /general.alignment": {"x": gguf({}, {"general.alignment": 0})},
    f"shard {REST} is missing": without(SPLITS, REST),
    "split 1 of 2, and the others were not found": {"renamed.gguf": SPLITS[LEAD]},
    "do not belong together": {**SPLITS, REST: SPLITS[LEAD]},
    "should have 2 tensors": {**SPLITS, REST: list(gguf_splits({}, {}).values())[1]},
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_damaged_checkpoint_is_rejected_with_its_cause(cause):
    result = read_files(DAMAGED[cause])
    assert result.status == "rejected"
    assert cause in result.problems[-1].message
