import json

import numpy as np
import pytest
from onnx import helper, numpy_helper
from samples.mxnet_onnx import onnx_model
from support.ncnn import text_of
from support.networks import chain, mxnet, ncnn

from zooaudit.cli import invoke

NET = chain(3, "relu", 3, 1)


@pytest.fixture
def diff(tmp_path, capsys):
    def run(old, new, *options):
        for name, text in (("old", old), ("new", new)):
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        assert invoke(["diff", str(tmp_path / "old"), str(tmp_path / "new"), *options]) == 0
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in options else out.splitlines()

    return run


def test_one_framework_is_compared_node_by_node(diff):
    assert diff(ncnn(NET), ncnn(chain(3, "tanh", 3, 1))) == [
        "The graphs differ: 1 node replaced.",
        "  Operators: 5 in both",
        "  Parameters: 4,864 in both",
        "  MACs: 3,813,376 in both",
        "  TanH l2 replaces ReLU l2, line 5",
    ]


def test_one_input_shape_serves_inputs_of_different_names(diff):
    exported = ncnn(chain(3, 3, 1)).replace("data", "in0")
    found = diff(mxnet(NET, size=None), exported, "--input-shape", "data=1x16x10x10", "--json")
    assert (found["same"], found["convolutions"]) == (True, {"common": 3, "only_old": 0, "only_new": 0})
    assert found["macs"] == {"old": 16 * 16 * 19 * 100, "new": 16 * 16 * 19 * 100}


def test_a_graph_without_a_shape_takes_the_other_ones(diff):
    lines = diff(mxnet(NET, size=None), ncnn(chain(3, 5, 1)))
    assert lines[0] == (
        "The networks differ: 2 convolutions and 0 dense layers in common, 1 only in the old and 1 only in the new."
    )
    assert lines[-2] == "  only in the new: 1 x conv2d 5x5 16->16 on 28x28 pad 2"
    assert lines[-1].startswith("  Not compared across frameworks: wiring, activations")


def test_unknown_shapes_give_no_verdict(diff):
    assert diff(mxnet(NET, size=None), ncnn(NET, size=0), "--json")["same"] is None


def test_folded_padding_and_a_convolution_turned_dense_keep_the_network(diff):
    exported = text_of(
        "Input data 0 1 data 0=1 1=1 2=16",
        "Padding pad 1 1 data a 0=1 1=1 2=1 3=1",
        "Convolution first 1 1 a b 0=16 1=3 6=2304",
        "InnerProduct second 1 1 b c 0=16 2=256",
    )
    assert diff(mxnet(chain(3, 1), size=1), exported, "--json")["same"] is True


MOVED = "The same graph, with other weights."


def two_products(names, *, constants=False, parallel=False, order=1):
    """Two MatMuls, which read the weights `a` and `b`. `names` says what the ones and the twos are called."""
    arrays = dict([(name, np.full((20, 20), value, "float32")) for value, name in enumerate(names, 1)][::order])
    nodes = [helper.make_node("Constant", [], [name], value=numpy_helper.from_array(it)) for name, it in arrays.items()]
    products = [
        helper.make_node("MatMul", ["x", min(names)], ["y"]),
        helper.make_node("MatMul", ["x" if parallel else "y", max(names)], ["z"]),
    ]
    model = onnx_model(nodes * constants + products, {"x": [1, 20]}, {} if constants else arrays)
    if parallel:
        model.graph.output.append(helper.make_empty_tensor_value_info("y"))
    return model.SerializeToString()


@pytest.mark.parametrize("how", [{}, {"constants": True}, {"parallel": True}])
def test_onnx_weights_that_swap_names_are_other_weights(diff, how):
    assert diff(two_products("ab", **how), two_products("ba", **how))[0] == MOVED
    assert diff(two_products("ab", **how), two_products("cd", order=-1, **how))[0] == "The same graph."


def test_mxnet_and_ncnn_weights_that_change_places_are_other_weights(tmp_path, capsys):
    def summary(name, weights, old, new):
        for side, text in (("old", old), ("new", new)):
            (tmp_path / f"{side}{name}").write_text(text)
            (tmp_path / f"{side}{weights}").write_bytes(bytes(40))
        invoke(["diff", str(tmp_path / f"old{name}"), str(tmp_path / f"new{name}")])
        return capsys.readouterr().out.splitlines()[0]

    symbol = mxnet(chain(3, 3))
    swapped = symbol.replace("l1_weight", "@").replace("l2_weight", "l1_weight").replace("@", "l2_weight")
    assert summary("-symbol.json", "-0000.params", symbol, swapped) == MOVED
    assert summary("-symbol.json", "-0000.params", symbol, mxnet(chain(3, 3), indent=1)) == "The same graph."
    start = ["Input in 0 1 x 0=2", "Split s 1 2 x p q"]
    a, b = "InnerProduct a 1 1 p a 0=2 2=4", "InnerProduct b 1 1 q b 0=2 2=4"
    assert summary(".param", ".bin", text_of(*start, a, b), text_of(*start, b, a)) == MOVED


def test_outputs_that_swap_names_are_an_edit(diff):
    def heads(first, second):
        return text_of("Input in 0 1 x 0=2", "Split s 1 2 x p q", f"ReLU a 1 1 p {first}", f"TanH b 1 1 q {second}")

    assert not diff(heads("boxes", "scores"), heads("scores", "boxes"), "--json")["same"]


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [("Flatten", "flatten", True), ("elemwise_add", "_npi_add", True), ("_Plus", "_npi_subtract", False)],
)
def test_another_name_of_an_operator_is_no_edit(diff, old, new, same):
    net = chain(3, "relu")
    net[-1].inputs *= 1 if old == "Flatten" else 2
    text = mxnet(net)
    found = diff(text.replace('"relu"', f'"{old}"'), text.replace('"relu"', f'"{new}"'), "--json")
    assert [(each["before"], each["after"]) for each in found["changes"]] == ([] if same else [(old, new)])
