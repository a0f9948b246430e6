"""The log and the statistics report of OpenVINO's benchmark_app, in Python or C++."""

import re
from collections.abc import Iterator

from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening
from zooaudit.results.readers._harness import model_of
from zooaudit.results.readers._logs import Run, measurements

_FIRST_STEP = "[Step 1/11] Parsing and validating"
_REPORT = re.compile(rb"Command line parameters[;,]*\r?\n-{0,2}\w+[;,]")
_LOGGED = re.compile(r"(?:\[ (\w+) \])?\s*(.*)")
_PERCENTILE = re.compile(r"(?:latency \()?(\d+) percentile(?:\) \(ms\))?")
_OPTIONS = {
    **{name: name for name in ("hint", "api", "nireq", "infer_precision", "data_shape")},
    "d": "target",
    "b": "batch",
    "shape": "input_shape",
    "nstreams": "streams",
    "nthreads": "threads",
}
_PRINTED = {
    "Model batch size": "batch",
    "Network batch size": "batch",
    "PERFORMANCE_HINT": "hint",
    "NUM_STREAMS": "streams",
    "INFERENCE_NUM_THREADS": "threads",
    "INFERENCE_PRECISION_HINT": "infer_precision",
    "NETWORK_NAME": "network",
}


def matches(head: Opening) -> bool:
    is_report = bool(_REPORT.match(head.data)) and b"Execution results" in head.data
    return is_report or head.data.startswith(_FIRST_STEP.encode())


def read(source: Input) -> Rows:
    runs = _reports(source) if _REPORT.match(source.head.data) else _logs(source)
    return measurements(list(runs), "benchmark-app")


def _logs(source: Input) -> Iterator[Run]:
    """A run is yielded at its start, and filled as its lines come."""
    run, previous = Run(source.first_line), ""
    for number, text in source.lines():
        level, message = logged.groups() if (logged := _LOGGED.match(text.strip())) else (None, "")
        key, _, value = map(str.strip, message.partition(":"))
        if message.startswith(_FIRST_STEP):
            yield (run := Run(number))
        elif level == "ERROR" and not run.has_ended:
            run.failure = run.failure or message or "ERROR"
        elif previous == "Device info:":
            run.labels["target"] = message
        elif build := re.fullmatch(r"Build \.+ (\d[\d.]*).*", message):
            run.version = run.version or build[1]
        elif key in _PRINTED:
            run.late_labels.setdefault(_PRINTED[key], value)
        elif key == "Median" or (key == "Latency" and value):  # the medians of single shapes may follow
            run.figures.setdefault("latency", (number, value))
        elif percentile := _PERCENTILE.fullmatch(key):
            run.figures.setdefault(f"latency_p{percentile[1]}", (number, value))
        elif key == "Throughput":
            run.figures["throughput"], run.has_ended = (number, value), True
        elif key in ("Count", "Duration", "Average", "AVG", "Min", "Max"):
            run.extra.setdefault(key, value)
        elif "Skipping inference" in message:
            run.has_ended = True
        previous = message


def _reports(source: Input) -> Iterator[Run]:
    run, section = Run(source.first_line), ""
    for number, text in source.lines():
        key, value, *_ = (*re.split("[;,]", text.strip().rstrip(";,"), maxsplit=1), "")
        if key in ("Command line parameters", "Configuration setup", "Execution results"):
            section = key
            if key == "Command line parameters":
                yield (run := Run(number))
        elif section == "Command line parameters":
            if key.lstrip("-") in ("m", "path_to_model"):
                run.model = model_of(value)
            elif label := _OPTIONS.get(key.lstrip("-")):
                run.labels[label] = value
        elif key == "error":
            run.failure = value or "error"
        elif key in ("latency (ms)", "Median latency (ms)"):
            run.figures.setdefault("latency", (number, f"{value} ms"))
        elif percentile := _PERCENTILE.fullmatch(key):
            run.figures[f"latency_p{percentile[1]}"] = number, f"{value} ms"
        elif key == "throughput":
            run.figures["throughput"], run.has_ended = (number, f"{value} FPS"), True
        elif value:
            run.extra[key] = value


READER = Reader(
    format="benchmark-app",
    kind="benchmark",
    title="a log or report of OpenVINO's benchmark_app",
    notes=(
        "`throughput` and the median `latency`. The target, such as CPU, is a label. Only `benchmark_report.csv` "
        "names the model and the options; for a log they come from the path. An error is a failure."
    ),
    schemas=("benchmark-app",),
    matches=matches,
    read=read,
)
