"""The log of TensorRT's trtexec."""

import re

from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input
from zooaudit.results.measuring.times import Clock
from zooaudit.results.readers._harness import model_of, read_time
from zooaudit.results.readers._logs import Run, measurements

_MARK = re.compile(r"&&&& (RUNNING|PASSED|FAILED) TensorRT\.trtexec")
_LOGGED = re.compile(r"(?:\[(\d\d/\d\d/\d{4}-[\d:]{8})\] )?\[([IWEV])\] (.*)")
_PRECISIONS = ("fp16", "bf16", "fp8", "int8", "int4", "best")
_LABELS = {
    "batch": "batch",
    "shapes": "input_shape",
    "optShapes": "opt_shape",
    "streams": "streams",
    "infStreams": "streams",
    "useDLACore": "dla_core",
    "useCudaGraph": "cuda_graph",
    "noDataTransfers": "no_transfers",
    "noTF32": "no_tf32",
    "sparsity": "sparsity",
}


def read(source: Input) -> Rows:
    clock = Clock(source.settings.get("timezone"), lambda: "mdy")
    runs: list[Run] = []
    errors: list[str] = []
    is_dated = False
    for number, text in source.lines():
        if mark := _MARK.match(text.lstrip()):
            if mark[1] == "RUNNING":
                runs.append(_started(number, text))
                errors, is_dated = [], False
            elif runs:
                runs[-1].has_ended = True
                runs[-1].failure = (errors[0] if errors else "FAILED") if mark[1] == "FAILED" else None
        elif runs and (logged := _LOGGED.match(text.strip())):
            if logged[1] and not is_dated:
                runs[-1].measured_at, problems = read_time(clock, logged[1], "/date")
                is_dated = True
                yield from problems
            if logged[2] == "E":
                errors.append(logged[3])
            elif logged[2] == "I":
                _note(runs[-1], number, logged[3])
    yield from measurements(runs, "trtexec-log")


def _started(line: int, text: str) -> Run:
    """The series comes from the command, which a run that fails prints too."""
    options = dict(re.findall(r" --(\w+)(?:=(\S+))?", text))
    run = Run(line, model_of(next(filter(None, map(options.get, ("onnx", "loadEngine", "uff", "deploy"))), None)))
    run.labels = {label: options[name] or "on" for name, label in _LABELS.items() if name in options}
    run.labels["precision"] = "+".join(name for name in _PRECISIONS if name in options)
    return run


def _note(run: Run, line: int, message: str) -> None:
    key, _, value = map(str.strip, message.partition(":"))
    if key == "Selected Device":
        run.device = value
    elif key == "TensorRT version":
        run.version = value
    elif key == "Throughput" or (key == "throughput" and value != "0 qps"):  # 7 counts none for an explicit batch
        run.figures["throughput"] = line, value
    elif key == "Latency":
        statistics = dict(re.findall(r"(\S+) = ([^,]*)", value))
        run.figures["latency"] = line, statistics.get("median", value)
        run.extra[key] = value
    elif key == "median":  # TensorRT 7 has a line for each statistic, and the host's latency comes first
        run.figures.setdefault("latency", (line, value.partition(" (")[0]))
    elif value.startswith("min = "):
        run.extra[key] = value


READER = Reader(
    format="trtexec-log",
    kind="benchmark",
    title="a log of trtexec",
    notes=(
        "`throughput`, and the median `latency` with transfers. The model's file, the precision flags, shapes and "
        "streams of the command tell series apart, and the GPU is the device. A run that ends in FAILED is a failure."
    ),
    schemas=("trtexec-log",),
    matches=lambda head: head.data.startswith(b"&&&& RUNNING TensorRT.trtexec"),
    read=read,
    settings=("timezone",),
)
