import json

from samples.ncnn import BINARY, SAMPLES, layer, words
from support.ncnn import MIDDLE, faults
from support.reading import read, read_files

from zooaudit.graphs.rows import Fault, Model, Op


def graph(*layers, blobs=9):
    return read(words(7767517, 1 + len(layers), blobs) + layer(16, [], [0], 0, 6, 1, 4) + b"".join(layers))


def test_it_agrees_with_the_text_form():
    binary, text = (read_files(SAMPLES[name]) for name in ("ncnn-param-bin", "ncnn-param"))
    assert (binary.format, binary.status, binary[Fault]) == ("ncnn-param-bin", "ok", [])
    assert [op._replace(line=0, name="") for op in binary[Op]] == [op._replace(line=0, name="") for op in text[Op]]
    assert binary[Model][0]._replace(inputs="", outputs="") == text[Model][0]._replace(inputs="", outputs="")


def test_a_custom_layer_is_named_by_its_index():
    op = graph(layer(256, [0], [1], 0, 3, 1, 0.5))[Op][1]
    assert (op.op_type, json.loads(op.attrs)) == ("custom_256", {"0": 3, "1": 0.5})


def test_a_string_needs_a_new_release():
    result = graph(words(27, 1, 1, 0, 1, -23406, 5) + b"0h,-1\0\0\0" + words(-233))
    assert result[Op][1].output_shapes == [[6, 4]]
    assert (faults(result), faults(result, MIDDLE)) == ([], [("new_syntax", True)])


def test_bits_of_the_wrong_type_are_seen():
    assert faults(graph(layer(54, [0], [1], 0, -3.4e38, 1, 6))) == [("int_for_float", False)]
    assert faults(graph(layer(5, [0], [1], 0, 1.0))) == [("float_for_int", False)]


def test_a_blob_beyond_the_count_is_refused():
    assert faults(graph(layer(26, [0], [5]), blobs=2)) == [("blob_index_too_high", True)]


def test_a_cut_file_keeps_its_whole_layers():
    result = read(BINARY[:-6])
    assert (result.status, len(result[Op]), faults(result)) == ("partial", 7, [("malformed_layer", True)])
    assert result[Model][0].macs is None


def test_a_huge_count_allocates_nothing():
    assert faults(graph(words(26, 2**31 - 1, 1))) == [("malformed_layer", True)]


def test_one_shape_serves_the_one_nameless_input():
    assert read(BINARY, input_shapes={"pixels": [3, 4, 4]})[Op][1].output_shapes == [[6, 2, 2]]
