"""Thirty nights of the simulated zoo. Takes a folder, and writes into it one stretch of nights after another."""

import shutil
from collections.abc import Iterator
from datetime import datetime, timedelta
from importlib.resources import files
from pathlib import Path
from random import Random
from typing import NamedTuple

from zooaudit.core.errors import UsageError
from zooaudit.demo import graphs, timings
from zooaudit.demo.networks import Layer, Network, all_networks
from zooaudit.demo.timings import Device

CONFIG, LABEL = "zooaudit.toml", "zoo/SIMULATED.txt"

PHONE = Device("phone", "ncnn", 60e9, 2e9, 0.02)
KIOSK = Device("kiosk", "ncnn", 9e9, 0.4e9, 0.012)
BOARD = Device("board", "tvm", 22e9, 0.8e9, 0.01)
SERVER = Device("server", "onnxruntime", 220e9, 1.5e9, 0.008)

SPIKE, RENAMED_COLUMN, SILENCE, DAMAGE, LOST_FUSION, RETUNE, TRIMMED_CATALOG, LAST = 20, 22, 23, 26, 28, 30, 30, 30
AUDITS = (SPIKE, DAMAGE, LAST)
EVENTS = (
    (1, "Four networks in MXNet, ncnn and ONNX, a tuning log, and nightly results from four devices."),
    (SPIKE, "The phone runs hot, and everything on it is 40% slower for one night."),
    (RENAMED_COLUMN, "The phone's benchmark script renames a column."),
    (SILENCE, "The kiosk stops reporting."),
    (DAMAGE, "An upload of resnet34-symbol.json breaks off."),
    (LOST_FUSION, "A new runtime on the server no longer fuses Add and Relu into convolutions."),
    (RETUNE, "A re-tune for the board overwrites a good schedule with a worse one."),
    (TRIMMED_CATALOG, "Dropout is trimmed from the ncnn build."),
)


class Stretch(NamedTuple):
    """Nights that one audit takes in."""

    events: list[tuple[int, str]]
    night: int
    as_of: datetime


def clear(folder: Path) -> None:
    """Leaves an empty folder. Only an earlier demo, with nothing of the user's added to it, is ever removed."""
    try:
        if folder.exists() and any(folder.iterdir()):
            if stranger := _stranger(folder):
                raise UsageError(f"{folder} holds {stranger}, which is not the demo's; choose another with --dir.")
            for part in ("warehouse", "zoo"):
                if (folder / part).exists():
                    shutil.rmtree(folder / part)
            (folder / CONFIG).unlink(missing_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot write the demo to {folder}: {error.strerror}; choose another with --dir.") from None


def _stranger(folder: Path) -> str | None:
    if not (folder / LABEL).is_file():
        return min(path.name for path in folder.iterdir())
    ours = {LABEL, *(folder / LABEL).read_text(encoding="utf-8", errors="replace").splitlines()}
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return min((str(path) for path in found if path.as_posix() not in ours and not _in_warehouse(path)), default=None)


def _in_warehouse(path: Path) -> bool:
    written_by_runs = ("state", "gen", "outbox", "zoo.duckdb", "report.html")
    return len(path.parts) > 1 and path.parts[0] == "warehouse" and path.parts[1] in written_by_runs


class Story:
    def __init__(self, folder: Path, now: datetime) -> None:
        """Writes the config and the models. The last audit is at the latest 02:00 before `now`."""
        self.folder, self.config, self.networks = folder, folder / CONFIG, all_networks()
        self._end = (now - timedelta(hours=2)).replace(hour=2, minute=0, second=0, microsecond=0)
        self._begin()

    def stretches(self) -> Iterator[Stretch]:
        """Writes the nights up to the next audit, and waits for it."""
        for done, night in zip((0, *AUDITS), AUDITS, strict=False):
            for each in range(done + 1, night + 1):
                self._night(each)
            yield Stretch([event for event in EVENTS if done < event[0] <= night], night, self._time(night))

    def _begin(self) -> None:
        (self.folder / "zoo").mkdir()
        (self.folder / LABEL).write_text(
            "This zoo is simulated. The architectures are real, but nothing was run: every time is invented.\n"
            "`zooaudit demo` wrote these files, and will replace them:\n\n"
        )
        self._write(CONFIG, files("zooaudit.demo").joinpath("templates", CONFIG).read_bytes())
        for net in self.networks:
            self._write(f"zoo/models/mxnet/{net.name}-symbol.json", graphs.mxnet_symbol(net))
            self._write(f"zoo/models/ncnn/{net.name}.param", graphs.ncnn_param(net))
            self._write(f"zoo/models/onnx/{net.name}.onnx", graphs.onnx_model(net))

    def _night(self, night: int) -> None:
        if night in (1, TRIMMED_CATALOG):
            self._write("zoo/catalogs/ncnn.json", graphs.ncnn_catalog(without=["Dropout"] if night > 1 else []))
        if night in (1, RETUNE):
            mobilenet, resnet18, *_ = self.networks
            tuned = [layer for layer in mobilenet.layers if layer.kind == "conv"]
            tuned += [layer for layer in resnet18.layers if layer.kind == "conv" and layer.kernel == 3]
            target, at = "llvm -mcpu=cortex-a76", self._time(night) - timedelta(hours=5)
            self._write("zoo/tuning/board.log", timings.tuning_log(target, tuned, lambda x: _tuned_s(x, night), at))
        if night == DAMAGE:
            path = "zoo/models/mxnet/resnet34-symbol.json"
            self._write(path, (self.folder / path).read_bytes()[:32768])
        for device in (PHONE, BOARD, SERVER, KIOSK):
            if device != KIOSK or night < SILENCE:
                self._measure(device, night)

    def _measure(self, device: Device, night: int) -> None:
        random = Random(f"{device.name} {night}")
        folder = f"zoo/nightly/{self._time(night):%Y-%m-%d}/{device.name}/{device.runtime}"
        hot = (device, night) == (PHONE, SPIKE)
        paces = {net.name: random.gauss(1.4 if hot else 1, device.noise) for net in self.networks}
        latencies_s = {net.name: _latency_s(net, device, night) * paces[net.name] for net in self.networks}
        version = {"ncnn": "20260526", "tvm": "0.12.0"}.get(device.runtime, "1.0" if night < LOST_FUSION else "1.1")
        context: dict[str, object] = {"runtime_version": version}
        if device == PHONE:
            context["temp_c" if night < RENAMED_COLUMN else "temp_celsius"] = 71 if hot else random.randint(38, 44)
        self._write(f"{folder}/results.csv", timings.results(latencies_s, context))
        if device == SERVER:
            net = self.networks[1]
            run = timings.kernels(net, device, fuses_residuals=night < LOST_FUSION)
            self._write(f"{folder}/{net.name}.profile.json", timings.ort_profile(run, paces[net.name], random))

    def _time(self, night: int) -> datetime:
        return self._end - timedelta(days=LAST - night)

    def _write(self, path: str, content: str | bytes) -> None:
        file = self.folder / path
        if not file.exists():
            with (self.folder / LABEL).open("a") as label:
                label.write(f"{path}\n")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)


def _tuned_s(layer: Layer, night: int) -> float:
    spoilt = night >= RETUNE and layer.kind == "conv" and layer.weights == (512, 512, 1, 1)
    return BOARD.cost_s(layer) * (1.7 if spoilt else 1)


def _latency_s(net: Network, device: Device, night: int) -> float:
    if device == SERVER:
        return sum(kernel.cost_s for kernel in timings.kernels(net, device, fuses_residuals=night < LOST_FUSION))
    return sum(_tuned_s(layer, night) if device == BOARD else device.cost_s(layer) for layer in net.layers[1:])
