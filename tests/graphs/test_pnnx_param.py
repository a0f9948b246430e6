import json
import re

import pytest
from samples.ncnn import PNNX
from support.ncnn import text_of
from support.reading import read

from zooaudit.graphs.rows import Fault, Model, Op
from zooaudit.operators import workloads
from zooaudit.operators.rows import Workload

SHAPELESS = re.sub(r" #\S+", "", PNNX)
MACS = 2 * (162 * 6 * 8 + 30)
X = [2, 4, 9, 11]


def test_a_clean_graph():
    result = read(PNNX)
    (model,), conv = result[Model], result[Op][1]
    assert (result.format, result.status, result[Fault]) == ("pnnx-param", "ok", [])
    assert (model.ops, model.parameters, model.macs) == (6, 162 + 6 + 30 + 5, MACS)
    assert json.loads(model.outputs) == [{"name": "4", "shape": [2, 5], "dtype": "float32"}]
    assert [op.op_kind for op in result[Op]] == ["input", "conv", "pool", "reshape", "dense", "output"]
    assert (json.loads(conv.attrs)["stride"], conv.producers, conv.output_shapes) == ([2, 2], [0], [[2, 6, 6, 8]])
    assert result[Workload] == [
        workloads.convolution((2, 3, 12, 16), (6, 3, 3, 3), (2, 2), (1, 1, 1, 1), (1, 1)),
        workloads.dense(2, 6, 5),
    ]


def test_essence_holds_no_shapes_names_or_defaults():
    bare = SHAPELESS.replace(" dilation=(1,1) groups=1", "").replace(" $input=0", "").replace("stem", "first")
    assert [op.essence for op in read(bare)[Op]] == [op.essence for op in read(PNNX)[Op]]
    assert read(PNNX.replace("stride=(2,2)", "stride=(2,1)"))[Op][1].essence != read(PNNX)[Op][1].essence


@pytest.mark.parametrize("text", [SHAPELESS, PNNX.replace("=(2,3,12,16)", "=(?,3,12,16)")])
def test_the_setting_supplies_what_the_file_leaves_out(text):
    (model,) = read(text)[Model]
    assert model.macs is None
    assert 'input_shapes = { "image"' in model.unknown_reason
    assert read(text, input_shapes={"image": [2, 3, 12, 16]})[Model][0].macs == MACS


def test_the_setting_overrides_the_stated_shapes():
    assert read(PNNX, input_shapes={"0": [1, 3, 4, 4]})[Model][0].macs == 162 * 4 + 30
    assert [fault.code for fault in read(PNNX, input_shapes={"0": [1, 5, 4, 4]})[Fault]] == ["shape_mismatch"]


@pytest.mark.parametrize(
    ("operator", "inputs", "output", "macs"),
    [
        ("nn.Conv2d groups=4 padding=same @weight=(4,1,3,3)f32", [X], X, 2 * 36 * 99),
        ("F.conv1d stride=(2)", [[1, 4, 9], [5, 4, 3]], [1, 5, 4], 60 * 4),
        ("nn.ConvTranspose2d stride=(2,2) padding=(1,1) @weight=(4,3,4,4)f32", [X], [2, 3, 18, 22], 2 * 192 * 99),
        ("nn.MaxPool2d kernel_size=(2,2) stride=None ceil_mode=True", [X], [2, 4, 5, 6], 0),
        ("torch.matmul", [X, [11, 3]], [2, 4, 9, 3], 2 * 4 * 9 * 3 * 11),
        ("F.scaled_dot_product_attention", [X, X, X], X, 2 * 4 * 9 * 9 * 22),
        ("pnnx.Expression expr=add(@0,mul(@1,2))", [X, [4, 1, 1]], X, 0),
        ("nn.LeakyReLU negative_slope=1.000000e-01", [X], X, 0),
        ("torch.cat dim=1", [X, X], [2, 8, 9, 11], 0),
        ("Tensor.view shape=(2,-1)", [X], [2, 396], 0),
        ("Tensor.slice dims=(2,3) starts=(1,0) ends=(-1,2147483647) steps=(1,2)", [X], [2, 4, 7, 6], 0),
        ("torch.mean dim=(2,3) keepdim=False", [X], [2, 4], 0),
        ("F.interpolate scale_factor=(2.0,1.5)", [X], [2, 4, 18, 16], 0),
        ("F.pad pad=(1,2)", [X], [2, 4, 9, 14], 0),
        ("torch.unsqueeze dim=-1", [X], [*X, 1], 0),
    ],
)
def test_rules(operator, inputs, output, macs):
    op_type, _, items = operator.partition(" ")
    shapes = {f"x{at}": shape for at, shape in enumerate(inputs)}
    feeds = [f"pnnx.Input {name} 0 1 {name}" for name in shapes]
    op = read(text_of(*feeds, f"{op_type} it {len(inputs)} 1 {' '.join(shapes)} y {items}"), input_shapes=shapes)[Op][
        -1
    ]
    assert (op.output_shapes, op.macs) == ([output], macs)


def test_a_module_of_unknown_work_makes_the_macs_unknown():
    (model,) = read(PNNX.replace("torch.flatten", "models.Head"))[Model]
    assert (model.macs, model.parameters) == (None, 203)
    assert "models.Head flat" in model.unknown_reason


def test_a_bad_line_costs_that_line():
    result = read(PNNX.replace("@weight=(5,6)f32", "@weight=(5,six)f32"))
    assert (result.status, len(result[Op]), result[Model][0].parameters) == ("partial", 5, None)
    assert [(problem.code, problem.line) for problem in result.problems] == [("bad_line", 7)]


def test_a_cut_file_is_partial():
    result = read(PNNX[: PNNX.index("nn.Linear")])
    assert (result.status, result.problems[0].code, result[Model][0].macs) == ("partial", "cut_short", None)
