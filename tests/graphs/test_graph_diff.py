import copy
import json
import random

import pytest
from support.networks import Layer, chain, disguised, mxnet, ncnn, random_network
from support.reading import read

from zooaudit.graphs.edits import Operator, Structure, changes
from zooaudit.graphs.rows import Model, Op

SEEDS = range(10)
both = pytest.mark.parametrize("write", [mxnet, ncnn])


def structure(text):
    rows = read(text, "m-symbol.json" if text.startswith("{") else "m.param")
    (model,) = rows[Model]
    operators = [Operator(*(getattr(op, name) for name in Operator._fields)) for op in rows[Op]]
    return Structure(model.framework, json.loads(model.inputs), json.loads(model.outputs), None, operators)


def diff(old, new):
    return changes(structure(old), structure(new))


def texts(old, new):
    return [each.text for each in diff(old, new)]


def edit(layers, kind, rng):
    """Makes one edit of that kind in place, and returns the edited layer."""
    inner = layers[1:-1]
    if kind == "attribute":
        layer = rng.choice([layer for layer in inner if layer.kind == "conv"])
        layer.kernel += 2
    elif kind == "replaced":
        layer = rng.choice([layer for layer in inner if len(layer.inputs) == 1])
        layer.kind = rng.choice([other for other in ("relu", "sigmoid", "tanh") if other != layer.kind])
    elif kind == "added":
        reader = rng.choice(inner)
        layer = Layer("new", rng.choice(["relu", "conv", "tanh"]), [reader.inputs[0]])
        reader.inputs[0] = "new"
        layers.insert(layers.index(reader), layer)
    elif kind == "removed":
        layer = rng.choice([layer for layer in inner if len(layer.inputs) == 1])
        layers.remove(layer)
        for other in layers:
            other.inputs = [layer.inputs[0] if name == layer.name else name for name in other.inputs]
    else:  # what it read must keep another reader, or the graph would gain an output
        read = [name for layer in layers for name in layer.inputs]
        layer = rng.choice([layer for layer in inner[2:] if read.count(layer.inputs[-1]) > 1])
        layer.inputs[-1] = rng.choice([e.name for e in layers[: layers.index(layer)] if e.name != layer.inputs[-1]])
    return layer


@both
def test_a_renamed_and_reshuffled_graph_is_the_same(write):
    for seed in SEEDS:
        rng = random.Random(seed)
        layers = random_network(rng, 40)
        assert texts(write(layers), write(disguised(layers, rng))) == [], f"seed {seed}"


@both
@pytest.mark.parametrize("kind", ["attribute", "replaced", "added", "removed", "rewired"])
def test_one_edit_is_found_as_that_edit(write, kind):
    for seed in SEEDS:
        rng = random.Random(seed)
        layers = random_network(rng, 30)
        edited = copy.deepcopy(layers)
        layer = edit(edited, kind, rng)
        # The side that does not name the edited layer is the disguised one.
        old, new = (layers, disguised(edited, rng)) if kind == "removed" else (disguised(layers, rng), edited)
        found = diff(write(old), write(new))
        assert {each.change for each in found} == {kind}, f"seed {seed}: {found}"
        (node,) = {each.node for each in found}
        if kind in ("added", "removed"):  # of two equal layers in a row, either can be the one
            (named,) = (
                each for each in (*layers, layer) if each.name == node and (each is layer or node != layer.name)
            )
            assert named.kind == layer.kind, f"seed {seed}"
        else:
            assert node == layer.name, f"seed {seed}"


@both
def test_several_edits_of_a_renamed_chain_stay_apart(write):
    old = chain(3, "relu", 1, "relu", 5, "sigmoid", 3, "relu", 7, "relu", 1)
    new = chain(3, "relu", "tanh", 1, "relu", 5, "tanh", 3, "relu", 7, 1)
    found = diff(write(disguised(old, random.Random(0))), write(new))
    assert [each.change for each in found] == ["added", "replaced", "removed"]
    assert [each.node for each in found[:2]] == ["l3", "l7"]


def test_a_wider_network_has_only_changed_attributes():
    layers = random_network(random.Random(1), 30)
    found = diff(mxnet(disguised(layers, random.Random(2)), size=None), mxnet(layers, channels=32, size=None))
    assert [each.text for each in found] == [
        f"Convolution {layer.name}: num_filter 16 -> 32" for layer in layers if layer.kind == "conv"
    ]


def test_a_default_that_is_written_out_is_no_change():
    text = ncnn(chain(3))
    assert texts(text, text.replace("1=3", "1=3 11=3 2=1 3=1")) == []
    assert texts(text, text.replace("1=3", "1=3 3=2")) == ["Convolution l1: stride_w default -> 2"]


@both
def test_the_size_of_an_input_is_compared(write):
    (change,) = diff(write(chain(3)), write(chain(3), size=56))
    assert (change.change, change.node, change.before[-8:], change.after[-8:]) == (
        *("input", "data"),
        *("16x28x28", "16x56x56"),
    )


def test_an_output_that_callers_would_not_find_is_a_change():
    text = ncnn(chain(3, "relu"))
    assert texts(text, text.replace("l1 l2", "l1 prob")) == ["output l2 is now called prob (breaking)"]
    assert texts(text, text.replace("ReLU l2", "ReLU activation")) == []
    assert texts(mxnet(chain(3, "relu")), mxnet(chain(3, "relu")).replace("l2", "activation")) == []


def test_outputs_of_an_mxnet_graph_are_followed_to_their_nodes():
    graph = json.loads(mxnet(chain("relu", "tanh")))

    def with_heads(*heads):
        return json.dumps(graph | {"heads": [[head, 0, 0] for head in heads]})

    assert texts(with_heads(2), with_heads(2, 1)) == ["output l1 added (compatible)"]
    assert texts(with_heads(2), with_heads(1)) == ["output 0 now reads l1, was l2"]


@both
def test_two_inputs_that_change_places_are_a_rewiring(write):
    def network(*order):
        return [
            Layer("a", "input"),
            Layer("b", "input"),
            Layer("c", "conv", [order[0]]),
            Layer("d", "add", ["c", order[1]]),
        ]

    assert {each.change for each in diff(write(network("a", "b")), write(network("b", "a")))} == {"rewired"}


def test_a_cycle_is_compared_like_anything_else():
    graph = json.loads(mxnet(chain("relu", "tanh", "relu")))
    looped = copy.deepcopy(graph)
    looped["nodes"][1]["inputs"] = [[2, 0, 0]]
    assert texts(json.dumps(looped), json.dumps(looped)) == []
    assert "rewired" in {each.change for each in diff(json.dumps(graph), json.dumps(looped))}
