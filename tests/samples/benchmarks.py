"""Benchmark results, with invented values."""

import io
import json

import openpyxl

TABLE = """\
model,device,metric,value,unit,measured_at,precision
tinynet,board-a,latency,12.5,ms,2026-03-04T01:30:00Z,fp32
tinynet,board-a,throughput,1480.25,fps,2026-03-04T01:30:00Z,fp32
widenet,board-b,latency,2250.75,us,2026-03-05T01:30:00Z,int8
widenet,board-b,accuracy,71.5,%,2026-03-17T01:30:00Z,int8
"""

BENCHNCNN = """\
loop_count = 8
num_threads = 4
powersave = 2
gpu_device = -1
cooling_down = 1
             tinynet  min =    4.00  max =    6.00  avg =    5.00
        widenet_int8  min =  120.25  max =  131.00  avg =  125.50
"""


def repetition(name, real_time, **more):
    times = {"iterations": 100, "real_time": real_time, "cpu_time": 1.0, "time_unit": "us"}
    return {"name": name, "run_name": name, "run_type": "iteration", "threads": 1, **times, **more}


def aggregate(name, kind, real_time):
    return repetition(name, real_time) | {"name": f"{name}_{kind}", "run_type": "aggregate", "aggregate_name": kind}


GOOGLE = {
    "context": {
        "date": "2026-03-04T03:30:00+02:00",
        "host_name": "runner-7",
        "num_cpus": 4,
        "mhz_per_cpu": 2400,
        "library_version": "v1.9.0",
        "json_schema_version": 1,
    },
    "benchmarks": [
        repetition("BM_conv/64", 250.0),
        repetition("BM_conv/64", 270.0),
        aggregate("BM_conv/64", "mean", 260.0),
        aggregate("BM_conv/64", "stddev", 14.1),
    ],
}

PYTEST = {
    "machine_info": {"node": "runner-7", "python_version": "3.12.1"},
    "commit_info": {"id": "0" * 40, "dirty": False},
    "benchmarks": [
        {
            "name": f"test_infer[{batch}]",
            "fullname": f"bench.py::test_infer[{batch}]",
            "params": {"batch": batch},
            "stats": {"min": 0.125, "mean": 2.0, "median": median, "rounds": 3, "data": [0.125, median, 5.0]},
        }
        for batch, median in [(1, 0.25), (8, 1.5)]
    ],
    "datetime": "2026-03-04T01:30:00",
    "version": "5.1.0",
}

MLPERF = """\
================================================
MLPerf Results Summary
================================================
SUT name : TinySUT
Scenario : SingleStream
Mode     : PerformanceOnly
90.0th percentile latency (ns) : 2500000
Result is : VALID
  Min duration satisfied : Yes
  Min queries satisfied : Yes

================================================
Additional Stats
================================================
Mean latency (ns)               : 2000000
90.00 percentile latency (ns)   : 2500000

================================================
Test Parameters Used
================================================
target_qps : 1000
"""

HISTORY = {
    "lastUpdate": 1772674200000,
    "entries": {
        "Nightly": [
            {
                "commit": {"id": f"{night}" * 40},
                "date": 1772587800000 + night * 86_400_000,
                "tool": "customSmallerIsBetter",
                "benches": [{"name": "tinynet", "value": 12.5 + night, "unit": "ms", "range": "± 0.5"}],
            }
            for night in range(2)
        ]
    },
}

PAGE = """\
# Models

| Model | Top-1 (%) | Latency (ms) |
|---|---|---|
| tinynet | 71.5 | 12.5 |
| widenet | **80.4** | 31.25 |
"""


def workbook(**sheets):
    book, saved = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


SAMPLES = {
    "github-action-benchmark": {"data.js": f"window.BENCHMARK_DATA = {json.dumps(HISTORY, indent=2)}\n".encode()},
    "measurements-page": {"README.md": PAGE.encode()},
    "measurements-workbook": {"results.xlsx": workbook(Times=[["Model", "Latency (ms)"], ["tinynet", 12.5]])},
    "measurements": {"results.csv": TABLE.encode()},
    "benchncnn": {"bench.txt": BENCHNCNN.encode()},
    "google-benchmark": {"conv.json": json.dumps(GOOGLE, indent=2).encode()},
    "pytest-benchmark": {"0001_infer.json": json.dumps(PYTEST, indent=4).encode()},
    "mlperf-summary": {"mlperf_log_summary.txt": MLPERF.encode()},
}
