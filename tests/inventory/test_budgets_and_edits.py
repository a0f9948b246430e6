"""Budgets on files and between variants, and edits in a sentence."""

import struct

import pytest
from samples.weights import matrix, safetensors
from support.models import HEADER, encoder
from support.ncnn import text_of
from support.series import shared_zoo
from support.smtp import text, written

import zooaudit

CHECKS = ["over_budget", "budget_unmatched", "model_drift", "checkpoint_drift"]
BUDGETS = """
[[budget]]
metric = 'file_size'
model = 'pair'
max = '8 kB'
[[budget]]
metric = 'parameters'
precision = 'UINT8'
model = 'pair'
max = '2.5k'
[[budget]]
precision = 'int8'
model = 'p*'
metric = '[al]*'
within = '1%'
of = { precision = 'fp32' }
[[budget]]
metric = 'accuracy'
within = '1%'
of = { precision = 'fp16' }
"""
FIRST = """pair,fp32,box,accuracy,80,%,2031-03-01
pair,int8,box,accuracy,79.2,%,2031-03-01
pair,fp32,box,latency,10,ms,2031-03-01
pair,int8,box,latency,10.2,ms,2031-03-01
pair,fp32,phone,accuracy,80,%,2031-03-01
pair,int8,phone,accuracy,79.1,%,2031-03-01
swapped,fp32,box,latency,27,ms,2031-03-01
swapped,,box,accuracy,80,%,2031-03-01
swapped,,phone,latency,50,ms,2031-03-01
swapped,fp32,,recall@10,1,,2031-03-01
"""
SECOND = """swapped,int8,box,latency,10,ms,2031-03-02
swapped,,box,accuracy,79.2,%,2031-03-02
swapped,int8,,recall@10,0.87,,2031-03-02
"""
DENSE = text_of("Input data 0 1 data 0=4", "InnerProduct fc 1 1 data out 0=2 2=8")


@pytest.fixture(scope="module")
def edited(tmp_path_factory, empty_warehouse):
    zoo = shared_zoo(tmp_path_factory, empty_warehouse)
    zoo.configure(BUDGETS)
    zoo.put_all({"pair.onnx": encoder(), "pair_int8.onnx": encoder(dtype="int8"), "results.csv": HEADER + FIRST})
    zoo.put_all({"swapped.onnx": encoder(layers=8), "deeper.onnx": encoder(), "n.param": DENSE, "n.bin": bytes(36)})
    zoo.put("weights.safetensors", safetensors({"w": matrix(1)}))
    zoo.audit(only=CHECKS)
    zoo.put_all({"swapped.onnx": encoder(dtype="int8", layers=8), "deeper.onnx": encoder(layers=7)})
    zoo.put("weights.safetensors", safetensors({"w": matrix(1, dtype="float16")}))
    zoo.put("n.bin", struct.pack("<I", 0x01306B47) + bytes(16))
    zoo.put("results.csv", HEADER + FIRST + SECOND)
    zoo.audit(only=CHECKS)
    return zoo


def test_budgets(edited):
    assert edited.rows("SELECT subject, metric, kept FROM budgets WHERE kept IS NOT NULL ORDER BY ALL") == [
        ("pair [precision=int8] on box", "latency", False),
        ("pair accuracy [precision=int8] on box", "accuracy", True),
        ("pair accuracy [precision=int8] on phone", "accuracy", False),
        ("pair.onnx", "file_size", False),
        ("pair_int8.onnx", "file_size", True),
        ("pair_int8.onnx", "parameters", False),
    ]
    messages = [each["message"] for each in edited.findings("over_budget")]
    assert len(messages) == 4
    assert messages[-1].endswith("at least 79.2%, since pair accuracy [precision=fp32] on phone has 80%")
    (idle,) = edited.findings("budget_unmatched")
    assert "of precision fp16" in idle["message"] and "no variant to compare it with" in idle["message"]


def test_an_edit_says_what_was_done_and_what_followed(edited):
    found = dict(
        edited.rows("SELECT path, message FROM findings WHERE category = 'model_drift' AND severity <> 'note'")
    )
    sentence = "quantized to int8, 35.3 kB to 11.4 kB; 2.7 times faster on box; accuracy down 0.8 points"
    sentence += "; recall@10 down from 1 to 0.87"
    assert (
        found["swapped.onnx"] == sentence == edited.one("SELECT summary FROM model_edits WHERE path = 'swapped.onnx'")
    )
    assert "5 operators added (MatMul); parameters 2,560 -> 7,680" in found["deeper.onnx"]
    assert found["n.param"] == found["weights.safetensors"] == "converted from fp32 to fp16"


def test_the_mail_leaves_the_nodes_to_explain(edited):
    mail = text(written(edited.warehouse)[-1])
    assert "swapped.onnx was quantized to int8" in mail and "zooaudit explain" in mail
    assert "DequantizeLinear" not in mail


def test_diff_names_a_conversion_as_the_nightly_does(tmp_path):
    def summary(suffix, *contents):
        files = [tmp_path / f"{side}.{suffix}" for side in ("old", "new")]
        for file, content in zip(files, contents, strict=True):
            file.write_bytes(content)
        return zooaudit.diff(*map(str, files))["summary"]

    quantized = summary("onnx", encoder(layers=8), encoder(dtype="int8", layers=8))
    assert quantized.startswith("The model was quantized to int8, 35.3 kB to 11.4 kB. The graphs differ: ")
    halved = summary("safetensors", *(safetensors({"w": matrix(1, dtype=each)}) for each in ("float32", "float16")))
    assert halved.startswith("The model was converted from fp32 to fp16. ")
