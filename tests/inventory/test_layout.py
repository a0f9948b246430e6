"""Names and packages, from paths alone."""

import pytest

from zooaudit.inventory import layout, precisions
from zooaudit.packages.roles import role_of


def placed(paths, stated=None):
    roles = {path: role for path in paths.split() if (role := role_of(layout.name_of(path)))}
    return layout.place({path: stated for path in paths.split() if path not in roles}, roles, "repo")


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        ("a/model.onnx a/model_int8.onnx", "a a"),
        ("a/resnet.onnx a/resnet-fp16.onnx a/vgg_w8a8.tflite", "resnet resnet vgg"),
        ("a/README.md a/resnet.onnx a/resnet_int8.onnx", "a a"),
        ("a/LICENSE a/resnet.onnx", "resnet"),
        ("a/README.md a/config.json a/resnet.onnx a/vgg.onnx", "resnet vgg"),
        ("README.md encoder.onnx detector.onnx", "encoder detector"),
        ("README.md resnet.onnx", "resnet"),
        ("models/README.md models/resnet.onnx", "resnet"),
        ("config.json model.safetensors onnx/model_O2.onnx onnx/model_qint8_avx512.onnx", "repo repo repo"),
        ("org/bert/config.json org/bert/pytorch_model.bin org/bert/openvino/openvino_model.xml", "bert bert"),
        ("w/config.json w/onnx/encoder_model.onnx w/onnx/decoder_with_past_model_q4.onnx", "w w"),
        ("w/tokens.txt w/encoder.onnx w/decoder.int8.onnx", "w w"),
        ("a/model.safetensors.index.json b/model-00001-of-00002.safetensors", "a b"),
        ("g/tiny-1.1b.Q4_K_M.gguf g/tiny-1.1b-IQ3_XXS.gguf g/tiny-1.1b-f16.gguf", "tiny-1.1b tiny-1.1b tiny-1.1b"),
        ("g/README.md g/Q8_0/tiny-Q8_0-00001-of-00002.gguf g/mmproj-f16.gguf", "g g"),
        ("amy/low/MODEL_CARD amy/low/en_US-amy-low.onnx amy/low/en_US-amy-low.onnx.json", "en_US-amy-low"),
        ("v/a.onnx v/a.onnx.json", "a"),
        ("m/resnet18_v1-symbol.json m/det.ncnn.param m/det_int8.param.bin", "resnet18_v1 det det"),
        ("yolo/config.pbtxt yolo/1/model.onnx runs/exp/weights/best.pt", "yolo exp"),
        ("sd/model_index.json sd/unet/diffusion_pytorch_model.fp16.safetensors", "sd/unet"),
        ("m/ssd-12-qdq.onnx m/hello_float.tflite m/half_cheetah.onnx", "ssd-12 hello half_cheetah"),
        ("m/resnet50-v1-12-int8.onnx m/opt-125m.onnx m/halfmoon.onnx", "resnet50-v1-12 opt-125m halfmoon"),
    ],
)
def test_names(paths, names):
    found = placed(paths)
    assert [found[path].model for path in paths.split() if path in found] == names.split()


def test_a_package_reaches_into_format_folders_and_listed_parts():
    found = placed("LICENSE b/README.md b/modules.json b/1_Pooling/config.json b/onnx/config.json b/onnx/model.onnx")
    assert set(found["b/onnx/model.onnx"].package) == {
        *("b/README.md", "b/modules.json", "b/1_Pooling/config.json", "b/onnx/config.json")
    }


def test_in_a_flat_folder_only_labels_are_shared():
    found = placed("README.md config.json synset.txt a.onnx a.onnx.json b.onnx b_labels.txt docs/README.md")
    assert found["a.onnx"].package == ["a.onnx.json", "synset.txt"]
    assert found["b.onnx"].package == ["b_labels.txt", "synset.txt"]


def test_files_that_the_config_calls_one_model_have_one_package():
    assert placed("a/config.json a/det.onnx a/rec.onnx", "ocr")["a/rec.onnx"] == ("ocr", None, ["a/config.json"])


def test_precisions():
    words = {"UINT8": "int8", "w4a16": "int4", "float16": "fp16", "BF16": "bf16", "q4_k_m": "Q4_K_M", "large": None}
    assert {word: precisions.precision_of(word) for word in words} == words
