"""One zoo of many layouts over three nights: the inventory, and results beside their files."""

import json

import pytest
from samples.weights import matrix, safetensors
from support.models import MIT, card, encoder, pointer, sha256, tokenizer
from support.ncnn import text_of
from support.networks import chain, mxnet
from support.series import shared_zoo

FLOAT, QUANTIZED = encoder(), encoder(dtype="uint8")
HEADER = "model,precision,runtime,device,metric,value,unit,measured_at,sha256\n"


def result(device, model, precision="", runtime="", day=1, stated=""):
    return f"{model},{precision},{runtime},{device},latency,5,ms,2031-03-0{day},{stated}\n"


def fused_and_quantized(symbol):
    """As MXNet's quantizer writes a convolution: its weights stay float, and the node around it says `quantized`."""
    inner = json.loads(symbol)
    *variables, conv = inner["nodes"]
    fused = conv | {"op": "_sg_mkldnn_conv", "name": "fused", "attrs": {"quantized": "true"}, "subgraphs": [inner]}
    return json.dumps(inner | {"nodes": [*variables, fused]})


@pytest.fixture(scope="module")
def models(tmp_path_factory, empty_warehouse):
    zoo = shared_zoo(tmp_path_factory, empty_warehouse)
    zoo.configure("[aliases.model]\nminilm = 'bert'\n[[owner]]\nmodel = 'BERT'\nto = 'nlp@example.org'")
    table = "| model | latency (ms) |\n|---|---|\n| A model | 3 |\n| another | 4 |"
    hub = {"README.md": card("apache-2.0", table), "config.json": '{"a": 1}', "tokenizer.json": tokenizer()}
    hub |= {"model.safetensors": safetensors({"w": matrix(1)}), "onnx/model.onnx": FLOAT}
    zoo.put_all(hub | {"onnx/model_quantized.onnx": QUANTIZED}, "bert/")
    flat = {"LICENSE": MIT, "a.onnx": encoder(1), "b.onnx": encoder(2, metadata={"license": "AGPL-3.0 License"})}
    flat |= {"c_fp16.onnx": pointer(b"weights"), "d.onnx": FLOAT[:900], "e.onnx": encoder(3), "f.onnx": encoder(4)}
    flat["g.param"] = text_of("Input data 0 1 data 0=4", "InnerProduct fc 1 1 data out 0=2 2=8 8=2")
    flat["h-symbol.json"] = mxnet(chain(3, "relu", 1))
    flat["i-symbol.json"] = fused_and_quantized(mxnet(chain(3)))
    zoo.put_all(flat, "flat/")
    rows = [
        result("several", "bert", "fp32"),
        result("runtime", "bert", "fp32", "onnxruntime"),
        result("alias", "minilm", "int8"),
        result("in name", "org/BERT-int8"),
        result("by file", "model.onnx (fp32)"),
        result("no fit", "bert", "fp16"),
        result("config only", "bert", "", "pytorch"),
        result("replaced", "a"),
        result("restored", "e"),
        result("old hash", "a", stated=sha256(encoder(1)), day=1),
        result("hash", "unnamed", stated=sha256(QUANTIZED)),
        result("wrong hash", "b", stated="0" * 64),
    ]
    zoo.put("results.csv", HEADER + "".join(rows))
    zoo.audit(only=["file_damaged"], mail=False)
    zoo.put_all({"a.onnx": encoder(5), "e.onnx": encoder(6)}, "flat/")
    zoo.put("bert/config.json", json.dumps({"a": 1}, indent=2))
    zoo.put("results.csv", HEADER + "".join(rows) + result("measured again", "a", day=2))
    zoo.remove("flat/f.onnx")
    zoo.audit(only=["file_damaged"], mail=False)
    zoo.put("flat/e.onnx", encoder(3))
    zoo.audit(only=["file_damaged"], mail=False)
    return zoo


def test_variants(models):
    assert models.rows("SELECT path, model, precision, license, status, loads FROM inventory ORDER BY path") == [
        ("bert/model.safetensors", "bert", "fp32", "apache-2.0", "ok", None),
        ("bert/onnx/model.onnx", "bert", "fp32", "apache-2.0", "ok", True),
        ("bert/onnx/model_quantized.onnx", "bert", "int8", "apache-2.0", "ok", True),
        ("flat/a.onnx", "a", "fp32", "MIT", "ok", True),
        ("flat/b.onnx", "b", "fp32", "AGPL-3.0 License", "ok", True),
        ("flat/c_fp16.onnx", "c", "fp16", "MIT", "pointer", None),
        ("flat/d.onnx", "d", None, "MIT", "rejected", False),
        ("flat/e.onnx", "e", "fp32", "MIT", "ok", True),
        ("flat/g.param", "g", "int8", "MIT", "ok", True),
        ("flat/h-symbol.json", "h", "fp32", "MIT", "ok", True),
        ("flat/i-symbol.json", "i", "int8", "MIT", "ok", True),
    ]


def test_origins_owners_and_pointers(models):
    query = "SELECT license_id, license_origin, owners, sha256, bytes FROM inventory WHERE path = ?"
    assert models.rows(query, "bert/onnx/model.onnx") == [
        ("Apache-2.0", "bert/README.md", ["nlp@example.org"], sha256(FLOAT), len(FLOAT))
    ]
    assert models.rows(query, "flat/b.onnx")[0][:3] == ("AGPL-3.0", "license in flat/b.onnx", [])
    assert models.rows(query, "flat/c_fp16.onnx")[0][3:] == (sha256(b"weights"), 7)


def test_a_card_is_in_the_package_and_gives_its_results_too(models):
    assert models.rows("SELECT model, path, role FROM package_files ORDER BY path") == [
        ("bert", "bert/README.md", "card"),
        ("bert", "bert/config.json", "config"),
        ("bert", "bert/tokenizer.json", "tokenizer"),
    ]
    assert models.column("SELECT value FROM measurements WHERE path = 'bert/README.md'") == [0.003]


def test_each_result_has_its_own_file(models):
    found = models.rows("SELECT device, (model_path, stale) FROM scorecard WHERE device IS NOT NULL")
    assert dict(found) == {
        "several": (None, None),
        "runtime": ("bert/onnx/model.onnx", False),
        "alias": ("bert/onnx/model_quantized.onnx", False),
        "in name": ("bert/onnx/model_quantized.onnx", False),
        "by file": ("bert/onnx/model.onnx", False),
        "no fit": (None, None),
        "config only": ("bert/model.safetensors", False),
        "replaced": ("flat/a.onnx", True),
        "measured again": ("flat/a.onnx", False),
        "restored": ("flat/e.onnx", False),
        "old hash": ("flat/a.onnx", True),
        "hash": ("bert/onnx/model_quantized.onnx", False),
        "wrong hash": ("flat/b.onnx", True),
    }
    assert models.one("SELECT note FROM scorecard WHERE device = 'several'").startswith("2 files fit: bert/model.safe")


def test_an_earlier_run_is_told_as_it_was(models):
    assert models.column("SELECT model FROM inventory_at(1) EXCEPT SELECT model FROM inventory") == ["f"]
    assert models.one("SELECT sha256 FROM inventory_at(1) WHERE model = 'a'") == sha256(encoder(1))
    stale = "SELECT device FROM scorecard_at(?) WHERE stale ORDER BY 1"
    assert models.column(stale, 1) == ["wrong hash"]
    assert models.column(stale, 2) == ["old hash", "replaced", "restored", "wrong hash"]
    assert not models.rows("FROM scorecard_at(3) EXCEPT FROM scorecard")
    assert models.one("SELECT count(*) FROM history.inventory WHERE path = 'bert/onnx/model.onnx'") == 1
