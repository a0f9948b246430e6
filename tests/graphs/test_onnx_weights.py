import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from samples.mxnet_onnx import onnx_model
from samples.weights import LFS_POINTER, matrix, onnx_with_data
from support.reading import read, read_files

from zooaudit.graphs.rows import Fault, Model
from zooaudit.reading.one_pass import BLOCK_BYTES
from zooaudit.weights.rows import Metadata, Tensor

FILES = onnx_with_data(matrix(0, (32, 16)), "parts/w.bin")


def test_tensors_in_every_encoding():
    table = helper.make_node("Constant", [], ["table"], value=numpy_helper.from_array(np.float16([1, np.inf])))
    limit = helper.make_node("Constant", [], ["limit"], value=numpy_helper.from_array(np.float32(np.nan)))
    model = onnx_model([table, limit, helper.make_node("Relu", ["x"], ["y"])], {"x": [2]})
    model.metadata_props.add(key="location", value="not a file")
    model.graph.initializer.extend(
        [
            helper.make_tensor("listed", TensorProto.FLOAT, [3], [0, 1, float("nan")]),
            helper.make_tensor("listed nibbles", TensorProto.INT4, [3], [0, -1, 7]),
            helper.make_tensor("nibbles", TensorProto.UINT4, [3], b"\x10\x00", raw=True),
            helper.make_tensor("words", TensorProto.STRING, [2], [b"a", b"b"]),
        ]
    )
    result = read(model.SerializeToString())
    assert [(t.name, t.dtype, t.elements, t.bytes, t.nans, t.zeros) for t in result[Tensor]] == [
        ("listed", "float32", 3, 12, 1, 1),
        ("listed nibbles", "int4", 3, 2, 0, 1),
        ("nibbles", "uint4", 3, 2, 0, 2),
        ("words", "string", 2, 3, None, None),
        ("table", "float16", 2, 4, 1, 0),
    ]
    assert (result[Fault], result[Metadata]) == ([], [("location", "not a file", None)])


def test_external_data_gives_the_rows_of_inline_data():
    inline = onnx_model([helper.make_node("MatMul", ["x", "w"], ["y"])], {"x": [1, 32]}, {"w": matrix(0, (32, 16))})
    expected, found = read(inline.SerializeToString()), read_files(FILES)
    assert (found[Tensor], found[Model], found[Fault]) == (expected[Tensor], expected[Model], [])


def test_a_name_is_found_wherever_the_blocks_are_cut():
    name = "long" * 50
    for before in range(BLOCK_BYTES - 400, BLOCK_BYTES - 50, 23):
        files = onnx_with_data(matrix(0, (32, 16)), name, note="." * before)
        assert read_files(files)[Tensor][0].nans == 0, before


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"m": FILES["model.onnx"]}, "parts/w.bin is missing"),
        ({**FILES, "parts/w.bin": FILES["parts/w.bin"][:-1]}, "ends after 2,055 bytes, before the end of w"),
        ({**FILES, "parts/w.bin": LFS_POINTER}, "is a Git LFS pointer"),
        ({"m": onnx_with_data(matrix(0), "../w.bin")["model.onnx"]}, "lies outside"),
        ({"m": onnx_with_data(matrix(0), "/w.bin")["model.onnx"]}, "lies outside"),
    ],
)
def test_external_data_that_cannot_be_used_is_a_refusal(files, cause):
    result = read_files(files)
    assert [(fault.refused, cause in fault.message) for fault in result[Fault]] == [(True, True)]
    assert result[Tensor][0].nans is None


def test_data_that_does_not_fit_its_shape_is_a_refusal_unless_nothing_reads_it():
    for name, refusals in (("w", 1), ("unused", 0)):
        model = onnx_model([helper.make_node("Add", ["x", "w"], ["y"])], {"x": [4]}, {"w": (4,), "unused": (4,)})
        next(each for each in model.graph.initializer if each.name == name).raw_data = bytes(12)
        assert sum(fault.code == "tensor_size" for fault in read(model.SerializeToString())[Fault]) == refusals
