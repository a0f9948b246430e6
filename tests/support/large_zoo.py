"""A simulated zoo of 300 models and 2,000 series, with one of each thing that the report must show."""

import random
from datetime import timedelta

from samples.weights import matrix, safetensors

from support import models
from support.series import night

LONG = "a-model-with-a-very-long-name-" * 4 + "v2"
CHINESE, RUSSIAN, MARKUP = (
    "中文语音识别",
    "распознавание речи",
    "<script>alert(1)</script>'><img src=x onerror=alert(2)> #/%",
)
NAMES = [*(f"net{number}" for number in range(294)), LONG, CHINESE, RUSSIAN, MARKUP, "zebra", "encoder"]
DEVICES = [*(f"box{number}" for number in range(13)), "zz-边缘设备"]
NIGHTS = 14
HEADER = "model,precision,device,metric,value,unit,measured_at,runtime_version,status\n"
CONFIG = "[[owner]]\nmodel = 'encoder'\nto = ['nlp@example.org']"
CHECKS = ["series_slower", "series_overdue", "benchmark_failed", "file_damaged", "model_drift"]


def series():
    """Model, precision, device, metric, level and unit."""
    for number, name in enumerate(NAMES[:-1]):
        draw = random.Random(name)
        size = draw.lognormvariate(2.5, 0.9)
        devices = ["box0", *(DEVICES[1 + (number + step) % 13] for step in range(3 + (number < 201)))]
        for device in devices:
            yield name, "", device, "latency", size * (1 + DEVICES.index(device) / 5), "ms"
        yield name, "", "box0", "peak_memory", 900 + 400 * size, "MB"
        yield name, "", "box0", "accuracy", round(88 - 30 / size**0.5 - draw.expovariate(0.3), 1), "%"
    for precision, latency, accuracy in (("fp32", 9, 83.5), ("int8", 3, 82.4)):
        yield "encoder", precision, "box0", "latency", latency, "ms"
        yield "encoder", precision, "box0", "accuracy", accuracy, "%"
    yield "encoder", "fp32", "box1", "throughput", 123456, "samples/s"


def results(number):
    """The file of one night."""
    draw, at, lines = random.Random(number), night(number) - timedelta(hours=1), [HEADER]
    for name, precision, device, metric, level, unit in series():
        value, version, status = level * (1 if metric == "accuracy" else draw.gauss(1, 0.01)), "", ""
        if name == "zebra" and device == DEVICES[-1]:
            value, version = value * (5 if number >= 9 else 1), f"1.{(number >= 9) + (number >= 12)}"
        elif number >= 9 and (name, metric) in (("net7", "peak_memory"), (MARKUP, "peak_memory")):
            value *= 1.5
        elif number >= 10 and metric == "throughput":
            value *= 0.8
        elif number > 0 and (precision, metric) == ("int8", "accuracy"):
            continue  # it was measured once, before its file changed
        elif number >= 10 and (name, device, metric) == ("net20", "box8", "latency"):
            continue  # it fell silent
        elif number == NIGHTS - 1 and (name, device, metric) == ("net30", "box5", "latency"):
            value, status = None, "crashed"
        figure = "" if value is None else f"{value:.6g}"
        lines.append(f"{name},{precision},{device},{metric},{figure},{unit},{at},{version},{status}\n")
    return "".join(lines) + f"newcomer,,box3,latency,,ms,{at},,timeout\n"


def audit(zoo):
    """Two runs. The second finds the slowdowns, a damaged model, and an edit that makes results stale."""
    zoo.configure(CONFIG)
    package = {"model.onnx": models.encoder(), "model_int8.onnx": models.encoder(dtype="int8")}
    zoo.put_all(package | {"README.md": models.card("mit")}, "models/encoder/")
    zoo.put_all({"models/unmeasured.onnx": models.encoder(3), "notes/plan.txt": "Buy more boards.\n"})
    zoo.put("models/halved/model.safetensors", safetensors({"w": matrix(0, (64, 64))}))
    zoo.put("results/0.csv", results(0))
    zoo.audit(night(0), mail=False, only=CHECKS)
    zoo.put_all({f"results/{number}.csv": results(number) for number in range(1, NIGHTS)})
    zoo.put("models/encoder/model_int8.onnx", models.encoder(dtype="int8", layers=3))
    zoo.put("models/halved/model.safetensors", safetensors({"w": matrix(0, (64, 64), "float16")}))
    zoo.put("models/wrecked/model.onnx", models.encoder()[:900])
    zoo.put("results/<b>.csv", f"{HEADER}net1,,box0,latency,{MARKUP},ms,,,\n{results(0).splitlines()[1]}\n")
    return zoo.audit(night(NIGHTS - 1), mail=False, only=CHECKS, report=True)
