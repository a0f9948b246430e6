import json

import pytest
from samples.catalogs import chainner, netron, param
from support.reading import read

from zooaudit.core.rows import Field
from zooaudit.operators import runtimes
from zooaudit.operators.defaults import spelled
from zooaudit.operators.rows import Catalog, CatalogAttr, CatalogOp


def attrs(result, op_type):
    return {attr.key: (attr.name, attr.default_value) for attr in result[CatalogAttr] if attr.op_type == op_type}


def op(result, op_type):
    return next(row for row in result[CatalogOp] if row.op_type == op_type)


@pytest.mark.parametrize(
    ("spelling", "written"),
    [
        ("1", [1, 1.0, "1", True, "True", "1L", " 1.0 "]),
        ("0.001", [0.001, "0.0010000000474974513", "1e-3"]),
        ("[1]", ["(1,)", [1, None], "[1]", [1.0]]),
        ("[3, 3]", ["(3,3)", "(3L, 3L)", [3, 3]]),
        ("[]", ["()", []]),
        ("None", [None, "None"]),
        ("-3.402823e+38", ["-FLT_MAX", -3.4028234663852886e38]),
        ("16777217", [16777217, 16777217.0]),
        ("valid", ["valid"]),
    ],
)
def test_a_default_has_one_spelling(spelling, written):
    assert {spelled(value) for value in written} == {spelling}


def test_a_chainner_schema_gives_ids_defaults_and_weights():
    result = read(json.dumps(chainner()))
    assert (result.format, result.status, result[Catalog]) == ("ncnn-schema", "ok", [Catalog("ncnn")])
    assert (len(result[CatalogOp]), len(result[CatalogAttr])) == (5, 11)
    assert attrs(result, "Clip") == {"0": ("min", "-3.402823e+38"), "1": ("max", "3.402823e+38")}
    assert [(a.name, a.default_key) for a in result[CatalogAttr] if a.default_key] == [("kernel_h", "1")]
    assert op(result, "Convolution").weights == ["weight", "bias"]


def test_a_bad_parameter_costs_only_itself():
    layers = chainner()
    layers["Clip"]["1"]["paramPhase"] = 7
    layers["Clip"]["0"]["unit"] = "none"
    result = read(json.dumps(layers))
    assert (result.status, [problem.pointer for problem in result.problems]) == ("partial", ["/Clip/1/paramPhase"])
    assert list(attrs(result, "Clip")) == ["0"]
    assert (op(result, "Clip").complete, op(result, "ReLU").complete) == (False, True)
    assert [field.name for field in result[Field] if not field.known] == ["layer.id.unit"]


def test_a_schema_with_no_usable_parameter_is_rejected_with_its_shape():
    result = read(json.dumps({"ReLU": {"0": {"paramId": 0, "paramPhase": "slope", "defaultValue": 0}}}))
    assert result.status == "rejected"
    assert Field("layer.id.paramId", "number") in result[Field]


def test_sorted_keys_lose_the_order_of_weights_and_say_so():
    result = read(json.dumps(chainner(), sort_keys=True))
    assert (result.status, [problem.code for problem in result.problems]) == ("ok", ["keys_sorted"])
    assert op(result, "Convolution").weights is None


def test_a_name_that_only_looks_like_a_default_follows_nothing():
    result = read(json.dumps({"Pooling": param(11, "kernel_h", "kernel_w")}))
    assert [(attr.default_value, attr.default_key) for attr in result[CatalogAttr]] == [("kernel_w", None)]


def test_both_netron_layouts_give_the_same_rows():
    nested = [{"name": entry.pop("name"), "schema": entry} for entry in netron()]
    old, new = read(json.dumps(nested)), read(json.dumps(netron(), sort_keys=True))
    assert (old.format, old[Catalog]) == ("netron-catalog", [Catalog("mxnet")])
    assert (old[CatalogOp], old[CatalogAttr]) == (new[CatalogOp], new[CatalogAttr])
    assert attrs(new, "FullyConnected") == {"num_hidden": ("num_hidden", None), "no_bias": ("no_bias", "0")}


def test_for_ncnn_a_position_is_an_id():
    listed = [{"name": "num_output", "default": 0}, {"name": ""}, {"name": "dilation_w", "default": 1}]
    result = read(json.dumps([{"name": "Convolution", "identifier": 6, "attributes": listed}]))
    assert (result[Catalog], op(result, "Convolution").type_index) == ([Catalog("ncnn")], 6)
    assert attrs(result, "Convolution") == {"0": ("num_output", "0"), "2": ("dilation_w", "1")}


def test_entries_of_one_operator_merge_and_the_newest_describes_it():
    entries = [
        {"name": "LogSoftmax", "version": 13, "attributes": [{"name": "axis", "default": -1}]},
        {"name": "LogSoftmax", "version": 1, "attributes": [{"name": "axis", "default": 1}, {"name": "old"}]},
    ]
    result = read(json.dumps(entries))
    assert (result[Catalog], len(result[CatalogOp])) == ([Catalog("onnx")], 1)
    assert attrs(result, "LogSoftmax") == {"axis": ("axis", "-1"), "old": ("old", None)}


def test_a_catalog_that_overlaps_no_table_has_no_framework():
    assert read(json.dumps([{"name": "Whirl", "attributes": [{"name": "x", "default": 0}]}]))[Catalog] == [(None,)]


def test_a_bad_netron_entry_keeps_its_name():
    entries = netron()
    entries[2]["attributes"] = "dim"
    result = read(json.dumps(entries))
    assert (result.status, result.problems[0].pointer) == ("partial", "/2/attributes")
    assert not op(result, "Concat").complete


@pytest.mark.parametrize(
    "other",
    [
        [{"name": "transfer", "type": "function", "inputs": [{"name": "to"}], "outputs": [{"name": "ok"}]}],
        [{"name": "Tea", "category": "Drinks"}],
        [{"name": "Mug", "attributes": [{"name": "colour", "value": "red"}]}],
        {"notes": "weightOrder", "paramId": 3},
    ],
)
def test_other_json_is_no_catalog(other):
    assert read(json.dumps(other)).format is None


def test_the_default_runtimes_are_the_newest_that_are_no_betas():
    assert [runtimes.default(name) for name in ("mxnet", "ncnn", "pnnx")] == ["mxnet 1.9.1", "ncnn 20260526", None]
