import json

from samples.catalogs import chainner, netron, param
from samples.mxnet_onnx import small_symbol
from support.ncnn import text_of


def test_each_expectation_fails_on_its_own_file_and_on_no_other(zoo):
    twins = [{"name": name, "identifier": 26, "attributes": [{"name": "slope"}]} for name in ("ReLU", "PReLU")]
    catalogs = {
        "good_schema": chainner(),
        "good_netron": netron(),
        "bare": {"ReLU": {"weightOrder": {}}},
        "same_name": {"ReLU": param(0, "slope", 0) | param(1, "slope", 0)},
        "same_index": twins,
        "dangling": {"Pooling": param(11, "kernel_h", "kernel_w")},
    }
    zoo.put_all({path: json.dumps(content) for path, content in catalogs.items()})
    zoo.put("good_graph", json.dumps(small_symbol()))
    zoo.put("idle", text_of("Input in 0 1 x"))
    zoo.put("headless", json.dumps(small_symbol() | {"heads": []}))
    zoo.put("twice", json.dumps(small_symbol() | {"heads": small_symbol()["heads"] * 2}))
    zoo.put("heavy", text_of("MemoryData table 0 1 x 0=30000 1=30000 2=30000", "ReLU act 1 1 x y"))
    zoo.put("vast", json.dumps(small_symbol((10**12, 3, 8, 8))))
    zoo.audit(mail=False, suites=True, only=["expect_models", "expect_catalogs"])
    assert dict(zoo.rows("SELECT path, split_part(subject, ' ', 1) FROM findings")) == {
        "bare": "attributes",
        "same_name": "repeated_names",
        "same_index": "repeated_indexes",
        "dangling": "dangling_defaults",
        "idle": "computing_ops",
        "headless": "output_count",
        "twice": "repeated_outputs",
        "heavy": "parameters",
        "vast": "macs_per_parameter",
    }
