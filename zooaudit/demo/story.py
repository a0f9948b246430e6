"""Thirty nights of the simulated zoo. Takes a folder, and writes into it one stretch of nights after another."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from importlib.resources import files
from pathlib import Path
from random import Random
from typing import NamedTuple

from zooaudit.demo import graphs, timings, transformer
from zooaudit.demo.folder import CONFIG, LABEL, PROPOSAL, write
from zooaudit.demo.networks import Layer, Network, all_networks
from zooaudit.demo.timings import Device

PHONE = Device("phone", "ncnn", 60e9, 2e9, 0.02)
KIOSK = Device("kiosk", "ncnn", 9e9, 0.4e9, 0.012)
BOARD = Device("board", "tvm", 22e9, 0.8e9, 0.01)
SERVER = Device("server", "onnxruntime", 220e9, 1.5e9, 0.008)
PACKAGE = f"models/{transformer.NAME}"

SPIKE, RENAMED_COLUMN, SILENCE, LARGER_IMAGES, DAMAGE, LOST_FUSION = 19, 22, 23, 25, 26, 28
QUIET = 20
REQUANTIZED = RETUNE = TRIMMED_CATALOG = LAST = 30
AUDITS = (QUIET, DAMAGE, LAST)
RELEASES = {QUIET: "v1", LAST: "v2"}
EVENTS = (
    (1, "Four image networks in MXNet, ncnn and ONNX, and a transformer in fp32 and int8."),
    (1, "Four devices report each night, in CSV and in a YAML layout of the team's own."),
    (SPIKE, "The phone runs hot, and everything on it is 40% slower for one night."),
    (RENAMED_COLUMN, "The phone's benchmark script renames a column."),
    (SILENCE, "The kiosk stops reporting."),
    (LARGER_IMAGES, "SqueezeNet is given larger images by mistake."),
    (DAMAGE, "An upload of resnet34-symbol.json breaks off."),
    (LOST_FUSION, "A new runtime on the server no longer fuses Add and Relu into convolutions."),
    (REQUANTIZED, "The transformer is quantized again, with too small a range."),
    (RETUNE, "A re-tune for the board overwrites a good schedule with a worse one."),
    (TRIMMED_CATALOG, "Dropout is trimmed from the ncnn build."),
)
PROPOSED = "A pull request brings a new export of the transformer, with another input type and licence."


class Stretch(NamedTuple):
    """Nights that one audit takes in."""

    events: list[tuple[int, str]]
    night: int
    as_of: datetime


class Story:
    def __init__(self, folder: Path, now: datetime) -> None:
        """Writes the config and the models. The last audit is at the latest 02:00 before `now`."""
        self.folder, self.config, self.networks = folder, folder / CONFIG, all_networks()
        self._end = (now - timedelta(hours=2)).replace(hour=2, minute=0, second=0, microsecond=0)
        self._written: dict[str, str | bytes] = {}
        self._begin()

    def stretches(self) -> Iterator[Stretch]:
        """Writes the nights up to the next audit, and waits for it."""
        for done, night in zip((0, *AUDITS), AUDITS, strict=False):
            for each in range(done + 1, night + 1):
                self._edit(each)
                self._measure(each)
            yield Stretch([event for event in EVENTS if done < event[0] <= night], night, self._time(night))

    def propose(self) -> Path:
        """Writes a copy of the zoo with a bad change, as a pull request's checkout would have it."""
        changed = {f"{PACKAGE}/{name}": text for name, text in transformer.package("CC-BY-NC-4.0").items()}
        export = {f"{PACKAGE}/onnx/model.onnx": transformer.onnx_model(ids="int32")}
        label = {Path(LABEL).name: (self.folder / LABEL).read_bytes()}
        for path, content in {**self._written, **label, **changed, **export}.items():
            write(self.folder, f"{PROPOSAL}/{path}", content)
        return self.folder / PROPOSAL

    def _begin(self) -> None:
        write(self.folder, CONFIG, files("zooaudit.demo").joinpath("templates", CONFIG).read_bytes())
        for net in self.networks:
            self._write(f"models/mxnet/{net.name}-symbol.json", graphs.mxnet_symbol(net))
            self._write(f"models/ncnn/{net.name}.param", graphs.ncnn_param(net))
            self._write(f"models/onnx/{net.name}.onnx", graphs.onnx_model(net))
        for name, text in transformer.package("MIT").items():
            self._write(f"{PACKAGE}/{name}", text)
        self._write(f"{PACKAGE}/onnx/model.onnx", transformer.onnx_model())

    def _edit(self, night: int) -> None:
        if night in (1, REQUANTIZED):
            quantized = transformer.onnx_model(int8_range=0.02 if night == REQUANTIZED else 0.1)
            self._write(f"{PACKAGE}/onnx/model_int8.onnx", quantized)
        if night in (1, TRIMMED_CATALOG):
            self._write("catalogs/ncnn.json", graphs.ncnn_catalog(without=["Dropout"] if night > 1 else []))
        if night in (1, RETUNE):
            mobilenet, resnet18, *_ = self.networks
            tuned = [layer for layer in mobilenet.layers if layer.kind == "conv"]
            tuned += [layer for layer in resnet18.layers if layer.kind == "conv" and layer.kernel == 3]
            target, at = "llvm -mcpu=cortex-a76", self._time(night) - timedelta(hours=5)
            self._write("tuning/board.log", timings.tuning_log(target, tuned, lambda x: _tuned_s(x, night), at))
        if night == DAMAGE:
            path = "models/mxnet/resnet34-symbol.json"
            self._write(path, self._written[path][:32768])

    def _measure(self, night: int) -> None:
        folder = f"nightly/{self._time(night):%Y-%m-%d}"
        for device in (PHONE, BOARD, SERVER, KIOSK):
            if device != KIOSK or night < SILENCE:
                self._time_networks(f"{folder}/{device.name}/{device.runtime}", device, night)
        random = Random(f"{transformer.NAME} {night}")
        scores = {"fp32": (91.4, 420e-6), "int8": (90.9 if night < REQUANTIZED else 86.2, 260e-6)}
        tonight = {name: (score, s * random.gauss(1, SERVER.noise)) for name, (score, s) in scores.items()}
        self._write(f"{folder}/eval.yaml", timings.evaluation(transformer.NAME, SERVER.name, tonight))

    def _time_networks(self, folder: str, device: Device, night: int) -> None:
        random = Random(f"{device.name} {night}")
        hot = (device, night) == (PHONE, SPIKE)
        paces = {net.name: random.gauss(1.4 if hot else 1, device.noise) for net in self.networks}
        version = {"ncnn": "20260526", "tvm": "0.12.0"}.get(device.runtime, "1.0" if night < LOST_FUSION else "1.1")
        context: dict[str, object] = {"runtime_version": version}
        if device == PHONE:
            context["temp_c" if night < RENAMED_COLUMN else "temp_celsius"] = 71 if hot else random.randint(38, 44)
        rows = []
        for net in self.networks:
            pixels = 320 if net.name == "squeezenet" and night >= LARGER_IMAGES else 224
            latency_s = _latency_s(net, device, night) * paces[net.name] * (pixels / 224) ** 2
            rows.append((net.name, latency_s, {"input_px": pixels, **context}))
        self._write(f"{folder}/results.csv", timings.results(rows))
        if device == SERVER:
            net = self.networks[1]
            run = timings.kernels(net, device, fuses_residuals=night < LOST_FUSION)
            self._write(f"{folder}/{net.name}.profile.json", timings.ort_profile(run, paces[net.name], random))

    def _time(self, night: int) -> datetime:
        return self._end - timedelta(days=LAST - night)

    def _write(self, path: str, content: str | bytes) -> None:
        self._written[path] = content
        write(self.folder, f"zoo/{path}", content)


def _tuned_s(layer: Layer, night: int) -> float:
    spoilt = night >= RETUNE and layer.kind == "conv" and layer.weights == (512, 512, 1, 1)
    return BOARD.cost_s(layer) * (1.7 if spoilt else 1)


def _latency_s(net: Network, device: Device, night: int) -> float:
    if device == SERVER:
        return sum(kernel.cost_s for kernel in timings.kernels(net, device, fuses_residuals=night < LOST_FUSION))
    return sum(_tuned_s(layer, night) if device == BOARD else device.cost_s(layer) for layer in net.layers[1:])
