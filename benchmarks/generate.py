"""Writes simulated zoos for the benchmarks. The same arguments give the same bytes."""

import json
import random
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import numpy as np

TARGETS = ("llvm -mcpu=znver3", "llvm -device=arm_cpu -model=rk3588 -mattr=+neon", "cuda -arch=sm_86 -model=a10")
WIDTHS = (16, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768)
FIRST_NIGHT = date(2024, 1, 1)


def tuning_lines(rng: random.Random, count: int, *, old: bool, trials: int) -> Iterator[str]:
    """A search: task after task, about 600 bytes a record, one trial in twenty failed."""
    target, clock = rng.choice(TARGETS), rng.uniform(1.6e9, 1.7e9)
    axes = ("tile_f", "tile_y", "tile_x", "tile_rc", "tile_ry", "tile_rx")
    for done in range(0, count, trials):
        kernel, size = rng.choice((1, 3, 5)), rng.choice((7, 14, 28, 56, 112))
        data = [rng.choice((1, 1, 8)), rng.choice(WIDTHS), size, size]
        weights = [rng.choice(WIDTHS), data[1], kernel, kernel]
        tensors = [["TENSOR", data, "float32"], ["TENSOR", weights, "float32"]]
        geometry = [[rng.choice((1, 2))] * 2, [kernel // 2] * (2 if old else 4), [1, 1], "NCHW", "float32"]
        restated = ["conv2d", [*data, "float32"], [*weights, "float32"], *geometry]
        task = [target, "topi_nn_conv2d" if old else "conv2d_nchw.cuda", tensors + geometry, {}, restated]
        opening, best = json.dumps(task[: 5 if old else 4]), rng.uniform(1e-5, 1e-2)
        for _ in range(min(trials, count - done)):
            bits, clock = rng.getrandbits(30), clock + rng.random()
            tiles = (
                f'["{axis}", "sp", [-1, {1 << (bits >> 4 * n & 3)}, {bits >> 4 * n + 2 & 3}]]'
                for n, axis in enumerate(axes)
            )
            knobs = f'[{", ".join(tiles)}, ["unroll", "ot", {bits >> 29}]]'
            costs, error = ([1e9], 4) if bits % 20 == 0 else ([best * (1 + rng.random()) for _ in "12"], 0)
            result = f"[{costs}, {error}, {rng.random() * 4}, {clock}]"
            if old:
                config = f'{{"i": {bits}, "t": "direct", "c": null, "e": {knobs}}}'
                yield f'{{"i": {opening[:-1]}, {config}], "r": {result}, "v": 0.1}}\n'
            else:
                config = f'{{"index": {bits}, "code_hash": null, "entity": {knobs}}}'
                yield f'{{"input": {opening}, "config": {config}, "result": {result}, "version": 0.2}}\n'


def tuning_logs(folder: Path, records: int, *, one_file: bool = False) -> None:
    """Three fifths of the records are in three long searches; the rest in short logs, some with one record a task."""
    rng = random.Random(records)
    sizes = [records] if one_file else [records // 5] * 3
    while (left := records - sum(sizes)) > 0:
        sizes.append(min(left, rng.randint(50, 400)))
    for number, size in enumerate(sizes):
        trials = 500 if size > 400 else rng.choice((1, 10, 30, 60))
        _write(
            folder / f"tuning/{number % 9}/{number}.log", tuning_lines(rng, size, old=number % 3 == 1, trials=trials)
        )


def append_to_logs(folder: Path, share: float, night: int) -> None:
    """Each log's search goes on with its last task's kind of record, for that share of its lines."""
    for file in sorted(folder.rglob("*.log")):
        rng, text = random.Random(f"{file.name} {night}"), file.read_bytes()
        count = int(text.count(b"\n") * share + rng.random())
        with file.open("a") as log:
            log.writelines(tuning_lines(rng, count, old=text.startswith(b'{"i"'), trials=500))


def graphs(folder: Path, count: int) -> int:
    """Chains of convolution, batch norm and ReLU, by turns for MXNet and ncnn. Returns the number of operators."""
    rng, ops = random.Random(count), 0
    for number in range(count):
        blocks = [
            (rng.choice(WIDTHS), rng.choice((1, 3, 5)), 1 + (n % 9 == 0 and n < 45)) for n in range(rng.randint(20, 90))
        ]
        ops += 3 * len(blocks) + number % 2
        name, lines = (f"{number}.param", _ncnn(blocks)) if number % 2 else (f"{number}-symbol.json", _mxnet(blocks))
        _write(folder / "models" / name, lines)
    return ops


def _mxnet(blocks: list[tuple[int, int, int]]) -> Iterator[str]:
    nodes: list[dict[str, object]] = [
        {"op": "null", "name": "data", "attrs": {"__shape__": "(1, 3, 224, 224)"}, "inputs": []}
    ]
    for number, (width, kernel, stride) in enumerate(blocks):
        conv = {"kernel": (kernel,) * 2, "pad": (kernel // 2,) * 2, "stride": (stride,) * 2, "num_filter": width}
        for op, attrs, weights in (
            ("Convolution", {**conv, "no_bias": True}, ["weight"]),
            ("BatchNorm", {"fix_gamma": False}, ["gamma", "beta", "mean", "var"]),
            ("Activation", {"act_type": "relu"}, []),
        ):
            name, first = f"{op.lower()}{number}", len(nodes) - 1
            nodes += [{"op": "null", "name": f"{name}_{weight}", "inputs": []} for weight in weights]
            inputs = [[node, 0, 0] for node in range(first, len(nodes))]
            nodes.append({"op": op, "name": name, "attrs": {k: str(v) for k, v in attrs.items()}, "inputs": inputs})
    variables = [number for number, node in enumerate(nodes) if node["op"] == "null"]
    top = {"arg_nodes": variables, "heads": [[len(nodes) - 1, 0, 0]], "attrs": {"mxnet_version": ["int", 10901]}}
    yield json.dumps({"nodes": nodes, **top}, indent=2)


def _ncnn(blocks: list[tuple[int, int, int]]) -> Iterator[str]:
    yield f"7767517\n{3 * len(blocks) + 1} {3 * len(blocks) + 1}\nInput data 0 1 r0 0=224 1=224 2=3\n"
    inputs = 3
    for n, (width, kernel, stride) in enumerate(blocks, 1):
        weights = inputs * width * kernel**2
        yield f"Convolution conv{n} 1 1 r{n - 1} c{n} 0={width} 1={kernel} 3={stride} 4={kernel // 2} 6={weights}\n"
        yield f"BatchNorm norm{n} 1 1 c{n} b{n} 0={width} 1=1e-05\nReLU relu{n} 1 1 b{n} r{n}\n"
        inputs = width


def results(folder: Path, series: int, nights: range) -> None:
    """A CSV a night, with 2% noise."""
    for night in nights:
        rng, day = random.Random(night), FIRST_NIGHT + timedelta(days=night)
        rows = (
            f"model{n // 10},device{n % 10},latency,{(1 + n % 97) * rng.gauss(1, 0.02):.4f},ms,{day}\n"
            for n in range(series)
        )
        _write(folder / f"results/{day}.csv", iter(["model,device,metric,value,unit,measured_at\n", *rows]))


DOCUMENTS_CONFIG = """
warehouse = "warehouse"

[[source]]
name = "zoo"
url = "zoo"
patterns = ["nightly/{date}/*"]

[[results]]
match = "**/*.yaml"
rows = "models.*.devices.{device}"
columns = { model = "models.name" }
values.median = { metric = "latency", unit = "ms" }
"""


def result_documents(home: Path, series: int, nights: int) -> Path:
    """A dated folder a night, with half of the series in a Markdown page and half in YAML. Returns the config."""
    models = range(max(series // 20, 1))
    for night in range(nights):
        rng, folder = random.Random(night), home / f"zoo/nightly/{FIRST_NIGHT + timedelta(days=night)}"
        page, document = ["# Results\n\n| model | device | latency (ms) |\n|---|---|---|\n"], ["models:\n"]
        for model in models:
            document.append(f"  - name: text{model}\n    devices:\n")
            for device in range(10):
                first, second = ((1 + (10 * model + device) % 97) * rng.gauss(1, 0.02) for _ in "12")
                page.append(f"| vision{model} | device{device} | {first:.4f} |\n")
                document.append(f"      device{device}:\n        median: {second:.4f}\n")
        _write(folder / "vision.md", iter(page))
        _write(folder / "text.yaml", iter(document))
    (config := home / "zooaudit.toml").write_text(DOCUMENTS_CONFIG)
    return config


def results_table(file: Path, rows: int) -> Path:
    """One CSV with up to 10,000 series, night after night."""
    rng = random.Random(rows)
    lines = (
        f"model{n // 10 % 1000},device{n % 10},latency,{(1 + n % 97) * rng.gauss(1, 0.02):.4f},ms,"
        f"{FIRST_NIGHT + timedelta(days=n // 10_000)}\n"
        for n in range(rows)
    )
    _write(file, iter(["model,device,metric,value,unit,measured_at\n", *lines]))
    return file


def small_files(folder: Path, count: int) -> None:
    """One in ten is a tuning log, and the rest are no artifacts."""
    rng = random.Random(count)
    for number in range(count):
        lines = tuning_lines(rng, 2, old=False, trials=2) if number % 10 == 0 else iter([f"note {number}\n"])
        _write(folder / f"{number // 200}/{number}.txt", lines)


def _write(file: Path, lines: Iterator[str]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w") as out:
        out.writelines(lines)


def checkpoint(folder: Path, size: int) -> Path:
    """Three safetensors shards, of float32, float16 and bfloat16, in layers of 16 MiB. Returns their index."""
    folder.mkdir(parents=True)
    layer_bytes, places = min(2**24, size // 3 // 4 * 4), {}
    values = np.random.default_rng(0).normal(0, 0.02, layer_bytes // 2).astype("float32")
    layers = {
        "F32": values[::2],
        "F16": values.astype("float16"),
        "BF16": (values.view("uint32") >> 16).astype("uint16"),
    }
    for number, (dtype, layer) in enumerate(layers.items(), 1):
        header = {
            f"{dtype}.{n}": {
                "dtype": dtype,
                "shape": [layer.size],
                "data_offsets": [n * layer_bytes, (n + 1) * layer_bytes],
            }
            for n in range(round(size / 3 / layer_bytes))
        }
        name, text = f"model-{number:05}-of-00003.safetensors", json.dumps(header).encode()
        text += b" " * (-len(text) % 8)
        with (folder / name).open("wb") as file:
            file.write(len(text).to_bytes(8, "little") + text)
            file.writelines([layer.tobytes()] * len(header))
        places |= dict.fromkeys(header, name)
    index = folder / "model.safetensors.index.json"
    index.write_text(json.dumps({"weight_map": places}))
    return index
