"""What benchmark harnesses write, with invented values."""

import json

MACHINE = """\
2026-03-04T03:30:00+02:00
Running ./conv
Run on (4 X 2400 MHz CPU s)
Load Average: 0.10, 0.20, 0.30
"""
GOOGLE_CSV = f"""{MACHINE}\
name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label,error_occurred,error_message
"BM_conv/64",100,250,249,us,,4000,,,
"""
GOOGLE_CONSOLE = f"""{MACHINE}\
-----------------------------------------------------
Benchmark           Time             CPU   Iterations
-----------------------------------------------------
BM_conv/64        250 us          249 us          100 items_per_second=4k/s
"""

TRTEXEC = """\
&&&& RUNNING TensorRT.trtexec [TensorRT v100300] # trtexec --onnx=/zoo/tinynet/model.onnx --fp16 --shapes=x:8x3
[03/04/2026-01:30:00] [I] Selected Device: Board A
[03/04/2026-01:30:00] [I] TensorRT version: 10.3.0
[03/04/2026-01:31:00] [I] === Performance summary ===
[03/04/2026-01:31:00] [I] Throughput: 480.5 qps
[03/04/2026-01:31:00] [I] Latency: min = 2 ms, max = 9 ms, mean = 3 ms, median = 2.5 ms, percentile(99%) = 8 ms
[03/04/2026-01:31:00] [I] H2D Latency: min = 0.1 ms, max = 0.3 ms, mean = 0.2 ms, median = 0.2 ms
&&&& PASSED TensorRT.trtexec [TensorRT v100300] # trtexec --onnx=/zoo/tinynet/model.onnx --fp16 --shapes=x:8x3
"""

OPENVINO_LOG = """\
[Step 1/11] Parsing and validating input arguments
[ INFO ] Build ................................. 2025.1.0-100-abc
[ INFO ] Device info:
[ INFO ] GPU
[ INFO ] Model batch size: 1
[Step 11/11] Dumping statistics report
[ INFO ] Latency:
[ INFO ]    Median:        250.00 us
[ INFO ]    Average:       900.00 us
[ INFO ] Throughput:   1100.50 FPS
"""
OPENVINO_REPORT = """\
Command line parameters
-m;ir/tinynet.xml
-d;GPU

Execution results
latency (ms);0.25
avg latency;0.90
throughput;1100.50
"""

ORT = """\
Setting intra_op_num_threads to 2
Session creation time cost: 0.5 s
Total inference time cost: 0.3 s
Total inference requests: 100
Average inference time cost: 3 ms
Total inference run time: 0.31 s
Number of inferences per second: 322.5
Peak working set size: 1000000 bytes
P50 Latency: 0.0025 s
P99 Latency: 0.008 s
"""

PERF_ANALYZER = """\
Concurrency,Inferences/Second,Client Send,Server Queue,Client Recv,p50 latency,p90 latency,p95 latency,p99 latency
1,400.5,10,20,1,2500,3000,3500,4000
4,800,10,900,1,5000,6000,7000,8000
"""

LLAMA = {
    "build_commit": "abc1234",
    "build_number": 5000,
    "cpu_info": "Chip A",
    "gpu_info": "",
    "backends": "CPU",
    "model_filename": "models/tinylm-q4_0.gguf",
    "model_type": "llama 1B Q4_0",
    "n_batch": 2048,
    "n_threads": 4,
    "flash_attn": False,
    "n_prompt": 512,
    "n_gen": 0,
    "n_depth": 0,
    "test_time": "2026-03-04T01:30:00Z",
    "avg_ts": 120.5,
    "stddev_ts": 1.5,
}
LLAMA_TABLE = """\
| model         |     size | backend | threads | fa |        test |          t/s |
| ------------- | -------: | ------- | ------: | -: | ----------: | -----------: |
| llama 1B Q4_0 | 0.60 GiB | CPU     |       4 |  0 |       pp512 | 120.50 ± 1.5 |
| llama 1B Q4_0 | 0.60 GiB | CPU     |       4 |  1 | tg128 @ d64 |  30.25 ± 0.5 |

build: abc1234 (5000)
"""

VLLM = {
    "date": "20260304-013000",
    "backend": "vllm",
    "label": None,
    "model_id": "zoo/tinylm",
    "num_prompts": 10,
    "request_rate": "inf",
    "max_concurrency": None,
    "duration": 4.0,
    "completed": 10,
    "failed": 0,
    "request_throughput": 2.5,
    "output_throughput": 320.0,
    "mean_ttft_ms": 90.0,
    "median_ttft_ms": 50.0,
    "median_tpot_ms": 12.5,
}

LM_EVAL = {
    "results": {
        "sums": {"alias": "sums", "sample_len": 20, "acc,none": 0.0, "acc_stderr,none": 0.0},
        "prose": {"alias": "prose", "oddness,strict": 7.5, "oddness_stderr,strict": "N/A"},
    },
    "configs": {},
    "n-shot": {"sums": 5, "prose": 0},
    "higher_is_better": {"sums": {"acc": True}, "prose": {"oddness": False}},
    "config": {"model": "hf", "model_args": "pretrained=zoo/tinylm,token=hush", "limit": None},
    "date": 1772587800.0,
}

COMMAND = {"command": "infer", "mean": 0.3, "median": 0.25, "times": [0.2, 0.25, 0.45], "exit_codes": [0, 0, 0]}
BENCHER = {"tinynet": {"latency": {"value": 2500000.0, "lower_value": 2e6}, "throughput": {"value": 400}}}


def pretty(document):
    return json.dumps(document, indent=2).encode()


SAMPLES = {
    "google-benchmark-csv": {"conv.csv": GOOGLE_CSV.encode()},
    "google-benchmark-console": {"conv.txt": GOOGLE_CONSOLE.encode()},
    "trtexec-log": {"trtexec.log": TRTEXEC.encode()},
    "benchmark-app": {"benchmark_app.log": OPENVINO_LOG.encode()},
    "ort-perf-test": {"perf.txt": ORT.encode()},
    "perf-analyzer": {"perf.csv": PERF_ANALYZER.encode()},
    "llama-bench": {"llama.json": pretty([LLAMA])},
    "vllm-bench": {"serve.json": pretty(VLLM)},
    "lm-eval": {"results.json": pretty(LM_EVAL)},
    "hyperfine": {"times.json": pretty({"results": [COMMAND]})},
    "bencher": {"bmf.json": pretty(BENCHER)},
}
