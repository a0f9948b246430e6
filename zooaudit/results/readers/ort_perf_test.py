"""What onnxruntime_perf_test prints."""

import re

from zooaudit.reading.contract import Reader, Rows
from zooaudit.reading.input import Input, Opening
from zooaudit.results.readers._logs import Run, measurements

_START = re.compile(
    rb"Session creation time cost:|Total inference time cost:|Setting int(ra|er)_op_num_threads"
    rb"|Disabling intra-op thread|[^\n]{0,50}\[[VIWE]:onnxruntime:"
)
_THREADS = re.compile(r"Setting (intra|inter)_op_num_threads to (\d+)")
_METRICS = {
    "Average inference time cost": "latency_mean",
    "Average inference time cost total": "latency_mean",
    "Number of inferences per second": "throughput",
    "P50 Latency": "latency",
    "P99 Latency": "latency_p99",
}
_OTHERS = re.compile(r"(Session creation|First inference|Total inference|Avg CPU|Peak working) [a-z ]+|\w+ Latency")


def matches(head: Opening) -> bool:
    return (b"Total inference requests:" in head.data or b"\nRun failed:" in head.data) and bool(
        _START.match(head.data)
    )


def read(source: Input) -> Rows:
    runs = [Run(source.first_line)]
    for number, text in source.lines():
        key, _, value = map(str.strip, text.partition(":"))
        threads = _THREADS.fullmatch(key)
        is_first_line = threads or key in ("Session creation time cost", "Total inference time cost", "Run failed")
        if is_first_line and (runs[-1].has_ended or runs[-1].failure):
            runs.append(Run(number))
        run = runs[-1]
        if threads:
            run.labels["threads" if threads[1] == "intra" else "inter_op_threads"] = threads[2]
        elif key == "Run failed":
            run.failure = value or key
        elif metric := _METRICS.get(key):
            run.figures[metric] = number, f"{value} inferences/s" if metric == "throughput" else value
        elif _OTHERS.fullmatch(key):
            run.extra.setdefault(key, value)
            run.has_ended |= key in ("Total inference run time", "Peak working set size")
    for run in runs:
        if "latency" in run.figures and (mean := run.figures.pop("latency_mean", None)):
            run.extra["Average inference time cost"] = mean[1]
    return measurements(runs, "ort-perf-test")


READER = Reader(
    format="ort-perf-test",
    kind="benchmark",
    title="a log of onnxruntime_perf_test",
    notes=(
        "`throughput`, the median `latency` and `latency_p99`; or `latency_mean` where it printed no percentiles. "
        "Threads tell series apart. Model, device and time come from the path."
    ),
    schemas=("ort-perf-test",),
    matches=matches,
    read=read,
)
