"""Each verdict here is the one that the real ONNX Runtime of that release gives."""

import json

import numpy as np
import pytest
from onnx import TensorProto, helper
from onnx.helper import make_node
from samples.mxnet_onnx import onnx_model
from support.reading import read

from zooaudit import api
from zooaudit.graphs import onnxruntime
from zooaudit.graphs.needs import Need
from zooaudit.graphs.rows import Fault
from zooaudit.operators.onnxruntime import releases

HALF, DOUBLE, BRAIN = TensorProto.FLOAT16, TensorProto.DOUBLE, TensorProto.BFLOAT16
IMAGE = {"x": [1, 2, 4, 4]}


def single(op_type, inputs=IMAGE, opset=17, data_type=TensorProto.FLOAT, weights=None, **attributes):
    node = make_node(op_type, [*inputs, *(weights or {})], ["y"], "first", **attributes)
    return onnx_model([node], inputs, weights, opset, data_type)


def edited(model, change):
    change(model)
    return model


def relus(*wires, names=("a", "b")):
    return [make_node("Relu", [source], [result], name) for (source, result), name in zip(wires, names, strict=False)]


def choice(then_nodes, result="t", flag=None):
    def branch(nodes, name):
        return helper.make_graph(nodes, name, [], [helper.make_empty_tensor_value_info(name)])

    other = branch([make_node("Identity", ["x"], ["e"])], "e")
    node = make_node("If", ["flag"], ["y"], "choose", then_branch=branch(then_nodes, result), else_branch=other)
    model = onnx_model([node], IMAGE, flag and {"flag": np.array(*flag)})
    if not flag:
        model.graph.input.append(helper.make_tensor_value_info("flag", TensorProto.BOOL, []))
    return model


def stating(name, data_type, shape):
    model = onnx_model(relus("xh", "hy"), IMAGE)
    model.graph.value_info.append(helper.make_tensor_value_info(name, data_type, shape))
    return model


NO_KERNEL = [
    make_node("Cast", ["x"], ["b"], to=BRAIN),
    make_node("Sin", ["b"], ["s"]),
    make_node("Cast", ["s"], ["t"], to=TensorProto.FLOAT),
]
LOADING = {
    "by a kernel": single("Relu"),
    "between casts": single("Conv", data_type=HALF, weights={"w": np.ones((2, 2, 1, 1), "float16")}),
    "as a function": single("HardSwish"),
    "as a function for a missing type": single("Softplus", opset=18, data_type=DOUBLE),
    "deprecated by the standard": single("GroupNormalization", opset=18, weights={"s": (1,), "b": (1,)}, num_groups=1),
    "its own operator": single("Gelu", domain="com.microsoft"),
    "its own, not imported": edited(single("Gelu", domain="com.microsoft"), lambda m: m.opset_import.pop()),
    "its own in the default domain": single("LayerNormalization", opset=12, weights={"s": (4,)}, nonsense=1),
    "an unused import": edited(single("Relu"), lambda m: m.opset_import.add(domain="vendor", version=99)),
    "unsorted": edited(onnx_model(relus("xh", "hy"), IMAGE), lambda m: m.graph.node.reverse()),
    "a stale shape": stating("h", TensorProto.FLOAT, [7]),
    "wrong channels": single("Conv", weights={"w": (2, 5, 1, 1)}),
    "a signal without its last axis": onnx_model(
        [make_node("STFT", ["x", "step", "window"], ["y"])], {"x": [1, 64]}, {"step": np.array(4), "window": (8,)}
    ),
    "a subgraph that reads outer values": choice(relus("xt")),
}
REFUSED = {
    "IR version 15": edited(single("Relu"), lambda m: setattr(m, "ir_version", 15)),
    "imports opset 29": single("Relu", opset=29),
    "Gelu needs opset 20": single("Gelu"),
    "has no operator Gelue (near: Gelu)": single("Gelue", domain="com.microsoft"),
    "has no attribute axes; it is an input there": single("ReduceMean", opset=18, axes=[0]),
    "requires the attribute axis": single("Concat"),
    "has 1 inputs, but must have at least 2": single("Add"),
    "is 'oops', not one of": single("MaxPool", kernel_shape=[1, 1], auto_pad="oops"),
    "no CPU kernel for layout = 1": single("GRU", dict.fromkeys("xwr"), hidden_size=2, layout=1),
    "does not take int64": single("Sin", data_type=TensorProto.INT64),
    "one type for A and B, but has float16 and float": single("Add", data_type=HALF, weights={"w": (1,)}),
    "says that h is double, but it is float": stating("h", DOUBLE, None),
    "Incompatible dimensions": single("Add", weights={"w": (5,)}),
    "Add at opset 6 has no CPU kernel": single("Add", opset=6, weights={"w": (1, 2, 4, 4)}),
    "GlobalLpPool at opset 22 has no CPU kernel": single("GlobalLpPool", opset=22),
    "Softplus at opset 17 has no CPU kernel for double": single("Softplus", data_type=DOUBLE),
    "in the function that defines it HardSigmoid": single("HardSwish", data_type=DOUBLE),
    "two nodes are called a": onnx_model(relus("xh", "hy", names="aa"), IMAGE),
    "leads back to its input": onnx_model(relus("yh", "hy"), IMAGE),
    "has a node before one that feeds it": choice(relus("ht", "xh")),
    "nothing inside it produces": choice([], "x"),
    "Mismatched tensor element type": choice([make_node("Cast", ["x"], ["t"], to=DOUBLE)]),
}
UNSURE = {
    "may remove the node": onnx_model(
        [make_node("Dropout", ["x"], ["h"]), make_node("Cast", ["h"], ["y"], to=1)], IMAGE, data_type=BRAIN
    ),
    "neither stated nor known": single("MurmurHash3", data_type=TensorProto.INT32, domain="com.microsoft"),
}


def faults(model, release="1.32"):
    rows = read(model.SerializeToString(), "m.onnx")
    found = [*rows[Fault], *onnxruntime.faults(((p, need) for p, need in rows[Need]), releases())]
    assert rows.status == "ok"
    return [each for each in found if each.runtime in (None, f"onnxruntime {release}")]


@pytest.mark.parametrize("case", LOADING)
def test_what_loads(case):
    assert [each for each in faults(LOADING[case]) if each.refused or each.code == "unjudged_op"] == []


@pytest.mark.parametrize("words", REFUSED)
def test_what_is_refused_and_why(words):
    assert words in " ".join(each.message for each in faults(REFUSED[words]) if each.refused)


@pytest.mark.parametrize("words", UNSURE)
def test_what_cannot_be_told(words):
    [fault] = faults(UNSURE[words])
    assert (fault.code, fault.refused, words in fault.message) == ("unjudged_op", False, True)


def test_releases_differ():
    def takers(model):
        return [release for release in releases() if not faults(model, release)]

    assert [*releases()] == [f"1.{minor}" for minor in range(16, 33)]
    assert takers(single("Relu", opset=27)) == ["1.32"]  # 1.28 to 1.31 list that opset, and refuse it
    assert takers(single("Softplus", opset=18, data_type=DOUBLE))[0] == "1.17"
    assert takers(single("PRelu", dict.fromkeys("xs"), 19, TensorProto.INT32)) == ["1.16"]


def test_a_graph_read_without_its_needs_is_not_judged():
    assert {(each.code, each.refused) for each in onnxruntime.faults([], releases())} == {("unjudged_op", False)}


def test_settings_impact_and_the_standard(zoo, capsys):
    quantized = single("MatMulNBits", {"x": [1, 32]}, domain="com.microsoft", K=32, N=2, bits=4, block_size=32,
                       weights={"w": np.zeros((2, 1, 16), "uint8"), "scales": (2,)})  # fmt: skip
    models = {
        "new": single("Relu", opset=22),
        "old/new": single("Relu", opset=22),
        "standard/double": single("Softplus", data_type=DOUBLE),
        "double": single("Softplus", data_type=DOUBLE),
        "plain": single("Relu"),
        "quantized": quantized,
    }
    zoo.put_all({path: model.SerializeToString() for path, model in models.items()})
    zoo.configure(
        "[[artifact]]\nmatch = 'old/*'\nruntime = 'onnxruntime 1.20'\n"
        "[[artifact]]\nmatch = 'standard/*'\nruntime = 'onnx'\n"
    )
    zoo.audit(mail=False, only=["model_refused"])
    assert zoo.column("SELECT path FROM models WHERE loads ORDER BY 1") == [
        "new",
        "plain",
        "quantized",
        "standard/double",
    ]
    assert {each["path"]: each["message"] for each in zoo.findings("model_refused")} == {
        "old/new": "onnxruntime 1.20 refuses it: the model imports opset 22, and the highest that it has is 21; "
        "the oldest release that takes it is 1.21",
        "double": "onnxruntime 1.32 refuses it: Softplus at opset 17 has no CPU kernel for double; "
        "no release up to 1.32 takes it (node first)",
    }
    query = "SELECT DISTINCT path FROM runtime_impact WHERE runtime = ? AND is_new ORDER BY 1"
    assert zoo.column(query, "onnxruntime 1.20") == ["new", "standard/double"]
    assert zoo.one("SELECT count(*) FROM runtime_impact WHERE effect = 'changes'") == 0
    assert zoo.one("SELECT count(DISTINCT runtime) FROM runtime_ops WHERE op_type = 'com.microsoft.Gelu'") == 17


def test_diff_of_two_releases():
    newer = api.diff("onnxruntime 1.16", "onnxruntime 1.20")["changes"]
    assert {"op_type": "Gelu", "change": "added", "effect": "harmless"} in [
        {key: row[key] for key in ("op_type", "change", "effect")} for row in newer
    ]
    older = api.diff("onnxruntime 1.20", "onnxruntime 1.16")["changes"]
    assert "Gelu was removed" in json.dumps([row["message"] for row in older if row["effect"] == "breaking"])
