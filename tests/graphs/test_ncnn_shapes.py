import json

import pytest
from support.ncnn import faults, graph

from zooaudit.graphs.readers.ncnn.shapes import RULES
from zooaudit.graphs.rows import Fault, Model, Op
from zooaudit.operators import runtimes
from zooaudit.operators.rows import Workload

CHW, CDHW = [4, 9, 11], [2, 3, 5, 7]
CONV = "Convolution c 1 1 x y 0=2 1=3 6=54"


def single(layer, inputs, outputs=1):
    op_type, _, pairs = layer.partition(" ")
    shapes = {f"x{at}": shape for at, shape in enumerate(inputs)}
    blobs = " ".join([*shapes, *(f"y{at}" for at in range(outputs))])
    feeds = [f"Input {blob} 0 1 {blob}" for blob in shapes]
    return graph(*feeds, f"{op_type} it {len(inputs)} {outputs} {blobs} {pairs}", input_shapes=shapes)


def test_every_built_in_layer_has_a_rule():
    for release in runtimes.releases("ncnn"):
        assert runtimes.table(release)["layers"].keys() - RULES.keys() == {"Input"}


@pytest.mark.parametrize(
    ("layer", "inputs", "outputs", "macs"),
    [
        ("Convolution 0=2 1=3 3=2 4=-233 6=72", [CHW], [[2, 5, 6]], 72 * 30),
        ("Convolution 0=2 1=3 11=1 2=2 4=1 16=3 6=24", [CHW], [[2, 13, 9]], 24 * 117),
        ("Convolution 0=2 1=1 6=8", [[4]], [[2]], 8),
        ("Convolution 19=1", [CHW, [5, 4, 3, 2]], [[5, 7, 10]], 120 * 70),
        ("Convolution1D 0=2 1=3 3=2 4=1 6=24", [[4, 9]], [[2, 5]], 24 * 5),
        ("Convolution3D 0=2 1=3 3=2 4=1 6=108", [CDHW], [[2, 2, 3, 4]], 108 * 24),
        ("Deconvolution 0=2 1=3 3=2 4=1 18=1 6=72", [CHW], [[2, 18, 22]], 72 * 99),
        ("Deconvolution 0=2 1=3 3=2 4=-233 20=20 21=16 6=72", [CHW], [[2, 16, 20]], 72 * 99),
        ("Pooling 1=2 2=2", [CHW], [[4, 5, 6]], 0),
        ("Pooling 1=2 2=2 5=1", [CHW], [[4, 4, 5]], 0),
        ("Pooling 1=12 2=2", [CHW], [[4, 1, 2]], 0),
        ("Pooling 7=1 8=3 18=-233", [CHW], [[4, 9, 3]], 0),
        ("Unfold 1=3 3=2 4=1", [CHW], [[36, 30]], 0),
        ("InnerProduct 0=3 2=27", [[4, 9]], [[4, 3]], 108),
        ("InnerProduct 0=3 2=108", [[4, 9]], [[3]], 108),
        ("Gemm 3=1 5=1 8=6 9=9", [[4, 9]], [[4, 6]], 4 * 9 * 6),
        ("Gemm 2=1 14=1 11=1", [[9, 4], [9, 5]], [[5, 1, 4]], 4 * 9 * 5),
        ("MatMul", [CDHW, [3, 7, 2]], [[2, 3, 5, 2]], 60 * 7),
        ("MatMul", [[7], [3, 7, 2]], [[3, 2]], 42),
        ("MatMul 0=1", [CHW, [4, 5, 11]], [[4, 9, 5]], 180 * 11),
        ("Einsum -23300=9,105,107,44,106,107,45,62,105,106", [[2, 3], [5, 3]], [[2, 5]], 30),
        ("MultiHeadAttention 0=8 1=2 2=64", [[5, 8]], [[5, 8]], 4 * 5 * 64 + 2 * 5 * 5 * 8),
        ("SDPA", [[4, 5, 8], [2, 6, 8], [2, 6, 3]], [[4, 5, 3]], 4 * 5 * 6 * (8 + 3)),
        ("GRU 0=3 1=81", [[4, 9]], [[4, 3], [1, 3]], 4 * (81 + 27)),
        ("LSTM 0=3 1=360 2=2 3=5", [[4, 9]], [[4, 6], [2, 3], [2, 5]], 4 * (360 + 120 + 30)),
        ("BinaryOp", [CHW, [4]], [CHW], 0),
        ("BinaryOp", [[11], CHW], [CHW], 0),
        ("BinaryOp", [[4, 1, 11], [4, 9]], [CHW], 0),
        ("Concat 0=-1", [CHW, [4, 9, 2]], [[4, 9, 13]], 0),
        ("Slice 0=2,-233,-233 1=1", [CHW], [[4, 2, 11], [4, 3, 11], [4, 4, 11]], 0),
        ("Slice 1=-1 2=3,-2", [CHW], [[4, 9, 3], [4, 9, 6], [4, 9, 2]], 0),
        ("Crop 9=1, 10=-1, 11=-1,", [CHW], [[4, 9, 9]], 0),
        ("Crop 0=1 1=2 3=-233 4=3 5=-233 6=2", [CHW], [[4, 3, 8]], 0),
        ("Crop", [CHW, [3, 4]], [[4, 3, 4]], 0),
        ('Crop 19="0,1" 20="//(0h,2),-(1w,1)" 21="1,2"', [CHW, [6]], [[4, 4, 4]], 0),
        ("Padding 0=1 7=1 8=2", [CDHW], [[2, 6, 6, 7]], 0),
        ("Reshape 0=0 1=-1", [CHW], [[36, 11]], 0),
        ('Reshape 6="-1,1w"', [CHW, [9]], [[9, 44]], 0),
        ("Squeeze 0=1 1=1", [[4, 1, 1]], [[4]], 0),
        ("ExpandDims 3=0,-1", [[3, 4]], [[1, 3, 4, 1]], 0),
        ("Permute 0=3", [CHW], [[9, 11, 4]], 0),
        ("Permute 0=7", [CDHW], [[3, 2, 7, 5]], 0),
        ("Tile 2=2,1,3", [[3, 4]], [[2, 3, 12]], 0),
        ("Reduction 1=0 3=0,-1 5=1", [CDHW], [[3, 5]], 0),
        ("Interp 0=1 1=1.5 2=0.7", [CHW], [[4, 13, 7]], 0),
        ('Interp 0=1 9="*(0w,2),1h"', [CHW, [2, 3, 4]], [[4, 3, 22]], 0),
        ("GridSample", [CHW, [3, 5, 2]], [[4, 3, 5]], 0),
        ("PixelShuffle 0=2", [CHW], [[1, 18, 22]], 0),
        ("Embed 0=3 1=5 3=15", [[7]], [[7, 3]], 0),
        ("Spectrogram 0=16", [[100]], [[9, 26, 2]], 0),
        ("PriorBox 0=1.0, 1=2.0, 2=2.0,", [CHW, CHW], [[2, 4 * 99 * 4]], 0),
    ],
)
def test_rules(layer, inputs, outputs, macs):
    result = single(layer, inputs, len(outputs))
    assert (result[Op][-1].output_shapes, result[Model][0].macs, faults(result)) == (outputs, macs, [])


@pytest.mark.parametrize(
    ("layer", "inputs"),
    [
        ("Concat", [CHW, [4, 9, 12]]),
        ("Eltwise", [CHW, [4, 11, 9]]),
        ("BinaryOp", [CHW, [5]]),
        ("Reshape 0=7 1=-1", [CHW]),
        ("InnerProduct 0=3 2=30", [CHW]),
        ("BatchNorm 0=5", [CHW]),
        ("Convolution 0=1 1=10 6=400", [CHW]),
    ],
)
def test_shapes_from_the_setting_that_cannot_fit_are_a_warning(layer, inputs):
    assert [(fault.code, fault.severity) for fault in single(layer, inputs)[Fault]] == [("shape_mismatch", "warning")]


def test_groups_decide_the_kind_and_same_padding_is_spelled_out():
    assert single("ConvolutionDepthWise 0=4 1=1 6=8 7=2", [CHW])[Op][-1].op_kind == "conv"
    assert single("Convolution 0=1 1=3 3=2 4=-233 6=9", [[1, 8, 9]])[Workload][0].padding == [0, 1, 1, 1]


def test_an_unknown_input_names_the_layer_and_the_setting():
    result = graph("Input in 0 1 x", CONV)
    (model,) = result[Model]
    assert (model.macs, model.parameters, result[Workload]) == (None, 54, [])
    assert "Convolution c" in model.unknown_reason
    assert 'input_shapes = { "x"' in model.unknown_reason


@pytest.mark.parametrize("setting", [{"x": [3, 5, 6]}, {"in": [3, 5, 6]}, {"x": [1, 3, 5, 6], "other": [1]}])
@pytest.mark.parametrize(("stated", "shape"), [("", None), ("0=9 1=8 2=3", [3, 8, 9])])
def test_the_setting_gives_the_input(setting, stated, shape):
    (model,) = graph(f"Input in 0 1 x {stated}", CONV, input_shapes=setting)[Model]
    assert (model.macs, json.loads(model.inputs)[0]["shape"]) == (54 * 3 * 4, shape)


def test_a_leading_one_stays_where_it_is_a_channel():
    assert single("Convolution3D 0=2 1=3 6=54", [[1, 3, 5, 6]])[Op][-1].output_shapes == [[2, 1, 3, 4]]


@pytest.mark.parametrize("pairs", ["0=3 1=5 2=6", "-23330=4,3,6,5,3", "-23330=5,3,6,5,1,3"])
def test_other_ways_to_state_the_input(pairs):
    result = graph(f"Input in 0 1 x {pairs}", CONV)
    assert (result[Op][1].output_shapes, result[Fault]) == ([[2, 3, 4]], [])


def test_weights_are_checked_against_channels_without_any_size():
    result = graph("Input in 0 1 x", CONV, "ReLU r 1 1 y z", "Convolution d 1 1 z w 0=2 1=3 6=54")
    assert [(fault.code, fault.position) for fault in result[Fault]] == [("weight_size_mismatch", 3)]


@pytest.mark.parametrize(
    ("layers", "severity"),
    [
        (["InnerProduct f 1 1 x y 0=1 2=300"], "note"),
        (["Pooling p 1 1 x a 1=2 2=2", "Interp i 1 1 a b 0=1 1=2.0 2=2.0", "Concat c 2 1 x b y"], "note"),
        (["Pooling p 1 1 x a 1=2 2=2", "Concat c 2 1 x a y"], "warning"),
        (["Pooling p 1 1 x a 4=1", "InnerProduct f 1 1 a y 0=1 2=300"], "warning"),
    ],
)
def test_a_stated_size_only_warns_when_no_size_would_fit(layers, severity):
    result = graph("Input in 0 1 x 0=9 1=9 2=3", *layers)
    assert [fault.severity for fault in result[Fault] if fault.code == "shape_mismatch"] == [severity]
