import json

import pytest
from support.ncnn import text_of
from support.networks import chain, mxnet, ncnn

from zooaudit.cli import invoke

NET = chain(3, "relu", 3, 1)


@pytest.fixture
def diff(tmp_path, capsys):
    def run(old, new, *options):
        for name, text in (("old", old), ("new", new)):
            (tmp_path / name).write_text(text)
        assert invoke(["diff", str(tmp_path / "old"), str(tmp_path / "new"), *options]) == 0
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in options else out.splitlines()

    return run


def test_one_framework_is_compared_node_by_node(diff):
    assert diff(ncnn(NET), ncnn(chain(3, "tanh", 3, 1))) == [
        "The graphs differ in 1 way: 1 replaced.",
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
    assert lines[-1] == "  only in the new: 1 x conv2d 5x5 16->16 on 28x28 pad 2"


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
