"""What `init` proposes for results."""

import json

import pytest
from support.series import net

from zooaudit.audit.config_file import config_file
from zooaudit.audit.init import survey
from zooaudit.config.loading import load, source_at

METAFILE = """\
Models:
  - Name: {name}
    Metadata:
      Epochs: 12
      inference time (ms/im):
        - {{value: 50.5, hardware: V100, mode: FP32}}
    Results:
      - Dataset: COCO
        Metrics: {{box AP: 36}}
"""
TIMES = "model,latency_ms\nnet,{}\n"


def proposed(tmp_path, files):
    for path, content in files.items():
        (tmp_path / "zoo" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "zoo" / path).write_text(content, encoding="utf-8")
    found = survey(source_at(str(tmp_path / "zoo")), tmp_path)
    (tmp_path / "zooaudit.toml").write_text(config_file("zoo", "zoo", found), encoding="utf-8")
    return load(tmp_path / "zooaudit.toml"), found


def test_lists_of_models(tmp_path):
    config, found = proposed(tmp_path, {f"configs/{name}/metafile.yml": METAFILE.format(name=name) for name in "ab"})
    assert {block["rows"]: (block["match"], block["columns"], block["values"]) for block in config.results} == {
        "Models.*.Metadata.inference time (ms/im).*": (
            ("configs/*/metafile.yml",),
            {"model": "Models.Name"},
            {"value": {"metric": "inference_time", "unit": "ms/im"}},
        ),
        "Models.*.Results.*": (
            ("configs/*/metafile.yml",),
            {"model": "Models.Name"},
            {"Metrics.box AP": {"metric": "box_ap"}},
        ),
    }
    assert (found.previews[0].metrics, config.sources[0].patterns) == ({"inference_time": 2, "box_ap": 2}, ())


def test_documents_of_one_layout_get_one_glob_whatever_their_names(tmp_path):
    paths = ["c/a/one.yml", "c/a/two.yml", "c/b/three.yml", "c/a/same.yml", "c/b/same.yml"]
    files = {path: METAFILE.format(name=f"net{number}") for number, path in enumerate(paths)}
    config, _ = proposed(tmp_path, files | {"c/b/planned.yml": "Models: []\n"})
    assert [block["match"] for block in config.results] == [("c/*/*.yml",)] * 2


def test_keys_that_are_names_in_a_file_for_each_model(tmp_path):
    document = {"precisions": {"int8": {'Pixel "8"': {"tflite": {"time_ms": 1.5}, "onnx": {"time_ms": 2.5}}}}}
    config, found = proposed(tmp_path, {f"models/{name}/perf.json": json.dumps(document) for name in "ab"})
    assert [block["rows"] for block in config.results] == ["precisions.{precision}.{device}.{runtime}"]
    assert (config.sources[0].patterns, found.previews[0].metrics) == (("models/{model}/perf.json",), {"time": 4})


def test_a_mapping_takes_in_no_config_file_and_what_is_left_has_a_reason(tmp_path):
    scores = json.dumps({"small": {"accuracy": 0.75}, "large": {"accuracy": 0.8}})
    files = {"m/a.json": scores, "m/b.json": scores, "m/config.json": '{"layers": 2}', "log.csv": "step,loss\n1,0.5\n"}
    config, found = proposed(tmp_path, files)
    assert [block["match"] for block in config.results] == [("m/a.json", "m/b.json")]
    assert "no column names a model" in found.unread["log.csv"]


@pytest.mark.parametrize(
    ("paths", "pattern"),
    [
        (["pixel8/results.csv", "rpi5/results.csv"], "{device}/results.csv"),
        (["out/bench-pixel8.csv", "out/bench-jetson.csv"], "out/bench-{device}.csv"),
        (["out/bench-a-cold.csv", "out/bench-a-cold-x.csv"], "out/bench-a-{variant}.csv"),
        (["runs/run9.csv", "runs/run10.csv"], "runs/{version}.csv"),
        (["2026-03-01/ci/rocm/r.csv", "2026-03-01/ci/llvm-cpu/r.csv"], "{date}/ci/{runtime}/r.csv"),
        (["n/2026-03-01/pixel8.csv", "n/2026-03-01/rpi5.csv"], "n/{date}/{device}.csv"),
        (["n/pixel8_2026-03-01.csv", "n/rpi5_2026-03-01.csv"], "n/{device}_{date}.csv"),
        (["n/2026-03-01/job17.csv", "n/2026-03-02/job18.csv"], "n/{date}/*.csv"),
    ],
)
def test_what_tells_files_of_the_same_models_apart_is_captured(tmp_path, paths, pattern):
    config, _ = proposed(tmp_path, {path: TIMES.format(place + 1) for place, path in enumerate(paths)})
    assert config.sources[0].patterns == (pattern,)


@pytest.mark.parametrize(
    ("folders", "pattern"),
    [
        (["audio/a", "audio/b", "vision/c", "vision/d"], "models/{family}/{model}/{runtime}/card.json"),
        (["a/small", "a/large", "b/small", "b/large"], "models/{model}/{family}/{runtime}/card.json"),
    ],
)
def test_a_category_or_a_runtime_is_not_taken_for_the_model(tmp_path, folders, pattern):
    paths = [f"models/{folder}/tflite_{kind}/card.json" for folder in folders for kind in ("int8", "fp32")]
    config, _ = proposed(tmp_path, dict.fromkeys(paths, '{"accuracy": 0.75}'))
    assert config.sources[0].patterns == (pattern,)


def test_no_figure_is_mapped_twice(tmp_path):
    scores = {"Birds": {"Accuracy": 0.5}, "Cars": {"Accuracy": 0.6}, "Dogs": {"accuracy": 0.7}, "Eggs": {"AUC": 0.8}}
    config, found = proposed(tmp_path, {f"{name}/card.json": json.dumps({"tests": scores}) for name in "ab"})
    assert (len(config.results), found.previews[0].metrics) == (1, {"accuracy": 6, "auc": 2})


def test_a_device_is_told_by_its_place_or_column_and_numbers_that_move_are_named(tmp_path):
    files = {}
    for day in (1, 2):
        folder = f"n/2026-03-0{day}"
        files |= {f"{folder}/{each}/r.csv": TIMES.format(day) for each in ("phone/ncnn", "kiosk/ncnn", "board/tvm")}
        files |= {f"{folder}/eval.yaml": f"net:\n  right: 91.{day}\n", f"{folder}/setup.yaml": "dropout: 0.1\n"}
        files[f"{folder}/board/ort/net.json"] = net(100)
        for box in ("ada", "bob"):
            files[f"lab/{box}/x/2026-03-0{day}.csv"] = f"model,device,latency_ms\nnet,{box},{day}\n"
    config, found = proposed(tmp_path, files)
    assert set(config.sources[0].patterns) == {
        "n/{date}/{device}/{runtime}/r.csv",
        "n/{date}/{device}/{runtime}/net.json",
        "lab/{device}/x/{date}.csv",
    }
    assert list(found.unread) == ["n/2026-03-01/eval.yaml", "n/2026-03-02/eval.yaml"]
    assert "net.right look like results" in found.unread["n/2026-03-01/eval.yaml"]
