"""One simulated zoo, audited on two nights, that the cookbook and the exports are tested on."""

import json
import shutil
from datetime import datetime, timedelta

import pytest
from samples.catalogs import chainner
from samples.profiles import array, ort_node, span
from samples.tuning import ansor_record, meta_record, meta_workload, record

from support.ncnn import text_of
from support.networks import chain, mxnet, ncnn
from support.zoo import Zoo

LAST_NIGHT = datetime(2031, 6, 30, 2)
NIGHTS = 60
SOURCE = 'patterns = ["profiles/{device}/{date}/{model}.json"]'
OWNERS = '[[artifact]]\nmatch = "models/**"\nowners = ["vision@example.org"]'
CHECKS = ["model_drift", "tuning_slower", "series_slower"]
GPU = "cuda -model=t4"

SERIES = {  # model, device, runtime, precision: milliseconds on night n, or None for no result
    ("steady", "phone", "ncnn", "fp32"): lambda n: 10,
    ("steady", "phone", "ncnn", "int8"): lambda n: 12,
    ("steady", "phone", "tflite", "fp32"): lambda n: 9 if n < 30 else 7.2,
    ("stepped", "phone", "ncnn", "fp32"): lambda n: 20 if n < 30 else 30,
    ("spiked", "phone", "ncnn", "fp32"): lambda n: 5 if n < NIGHTS - 1 else 6,
    ("crept", "phone", "ncnn", "fp32"): lambda n: 100 + n * 0.06,
    ("young", "phone", "ncnn", "fp32"): lambda n: 1 if n == NIGHTS - 1 else None,
    ("steady", "board", "ncnn", "fp32"): lambda n: (50, 60, 41, 56, 45)[n % 5] if n < NIGHTS - 5 else None,
}


def results():
    lines = ["model,device,runtime,precision,metric,value,unit,measured_at,runtime_version"]
    for night in range(NIGHTS):
        at = LAST_NIGHT - timedelta(days=NIGHTS - 1 - night, hours=1)
        for identity, level in SERIES.items():
            if value := level(night):
                value *= 1 + 0.001 * (night % 3 - 1)
                lines.append(f"{','.join(identity)},latency,{value},ms,{at.isoformat()},{1 + night // 30}.0")
    return "\n".join(lines) + "\n"


def profile(conv_us):
    """Of `net`: l1 under its own name, its 5x5 convolution under another, and two nodes that the runtime added."""
    nodes = [("l1", "Conv", conv_us, {}), ("cast", "Cast", 100, {}), ("swap", "Transpose", 50, {})]
    nodes.append(
        ("fused_7", "Conv", 450, {"input_type_shape": [{"float": [1, 16, 28, 28]}, {"float": [16, 16, 5, 5]}]})
    )
    events = []
    for start in range(0, 50_000, 10_000):
        events += [
            ort_node(name, op, start + 1 + 2000 * at, us, **more) for at, (name, op, us, more) in enumerate(nodes)
        ]
        events.append(span("Session", "model_run", start, 9000))
    return array(events)


FIRST = {
    "models/net.param": ncnn(chain(3, "relu", 3, 1)),
    "models/twin-symbol.json": mxnet(chain(3, "relu", 3, 1)),
    "models/seven-symbol.json": mxnet(chain(7)),
    "models/product.param": text_of("Input a 0 1 a", "Input b 0 1 b", "MatMul product 2 1 a b c"),
    "layers.json": json.dumps(chainner()),
    "logs/cpu.log": record(0.001) + record(0.0005, kernel=1) + record(0.004, channels=8),
    "logs/gpu.log": record(0.0003, target=GPU) + record(0.0001, target=GPU).replace(", ", ",  ") + "{broken\n",
    "logs/spare/gpu.log": record(0.0002, target=GPU) + record(0.0007, target=GPU, kernel=5),
    "logs/gemm.json": ansor_record(0.002) + ansor_record(0.001),
    "meta/a/database_tuning_record.json": meta_record(1, [0.003]) + meta_record(2, [0.005]),
    "meta/a/database_workload.json": meta_workload(10) + meta_workload(11) + meta_workload(12),
    "meta/b/database_tuning_record.json": meta_record(0, [0.004]),
    "meta/b/database_workload.json": meta_workload(12),
    "profiles/server/2031-06-29/net.json": profile(200),
    "lost-symbol.json": "<html>Not found</html>",
}
SECOND = {
    "models/net.param": ncnn(chain(3, "relu", 5, 1)),
    "logs/cpu.log": record(0.0015) + record(0.0005, kernel=1, more={"seed": 1}) + record(1e9, error=4, channels=4),
    "profiles/server/2031-06-30/net.json": profile(400),
    "results.csv": results(),
}


@pytest.fixture(scope="session")
def simulated(tmp_path_factory, empty_warehouse):
    home = tmp_path_factory.mktemp("simulated")
    shutil.copytree(empty_warehouse, home / "warehouse")
    zoo = Zoo(home)
    zoo.configure(OWNERS, SOURCE)
    for files, as_of in ((FIRST, LAST_NIGHT - timedelta(days=1)), (SECOND, LAST_NIGHT)):
        zoo.put_all(files)
        zoo.audit(as_of, mail=False, only=CHECKS)
    (slower,) = zoo.findings("series_slower")
    zoo.decide(slower["incident_id"], "accepted", actor="keeper", reason="a larger input")
    return zoo
