"""Measures zooaudit beside its peers in one sitting, and prints the table of docs/operating.md.

    python benchmarks/speed.py [--scale 0.1] [--only tuning,quick]

At full scale it takes about half an hour and 6 GB of temporary files. dlt is measured if it is installed.
"""

import argparse
import importlib.util
import itertools
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from unittest.mock import patch

import generate
import report_page
from measure import Cost, Job, in_turns, job, measure

from zooaudit import sql
from zooaudit.audit.pipeline import audit
from zooaudit.audit.run import opened
from zooaudit.config.loading import load
from zooaudit.flows.server import local_server
from zooaudit.ingest.pools import worker_pools

ZOOAUDIT = Path(sys.executable).with_name("zooaudit")
SHA256_ALONE = """
import hashlib, pathlib, sys
for file in pathlib.Path(sys.argv[1]).iterdir():
    hashlib.file_digest(file.open("rb"), "sha256")
"""
READ_CSV = "import duckdb, sys; duckdb.execute('CREATE TABLE results AS FROM read_csv(?)', sys.argv[1:])"
Row = tuple[str, str]


class Sitting:
    """Each public method measures one group of rows."""

    def __init__(self, home: Path, scale: float) -> None:
        self.home, self.scale = home, scale

    def start(self) -> Iterator[Row]:
        mine, empty = (cost.wall_s for cost in in_turns(self._start_up, _peer("empty-flow", self._tiny)))
        yield "start-up, wall", f"{mine / empty:.2f} times an empty Prefect flow ({mine:.1f} s, {empty:.1f} s)"

    def quick(self) -> Iterator[Row]:
        _audit(self._tiny)()
        generate.graphs(self.home / "two", 3)
        log, (old, new) = next(self._tiny.rglob("*.log")), (self.home / f"two/models/{n}-symbol.json" for n in (0, 2))
        commands = {
            "--help": ["--help"],
            "a small sql": ["sql", "SELECT count(*) FROM tunings", "--warehouse", f"{self._tiny}.warehouse"],
            "inspect a log": ["inspect", log],
            "inspect a graph": ["inspect", old],
            "diff two logs": ["diff", log, log],
            "diff two graphs": ["diff", old, new],
        }
        jobs = [job(sys.executable, "-c", "import duckdb"), *(job(ZOOAUDIT, *words) for words in commands.values())]
        base, *times = (cost.wall_s for cost in in_turns(*jobs, rounds=9))
        for name, wall_s in zip(commands, times, strict=True):
            yield name, f"{wall_s / base:.1f} times `import duckdb` ({wall_s:.2f} s, {base:.2f} s)"

    def tuning(self) -> Iterator[Row]:
        zoo, records = self._logs("large", 2_000_000)
        names = ("duckdb", "script", *["dlt"] * bool(importlib.util.find_spec("dlt")))
        others = (_peer(name, zoo) for name in ("floor", *names))
        start, mine, floor, *peers = in_turns(self._start_up, _first_audit(zoo), *others)
        cpu_s = mine.cpu_s - start.cpu_s
        yield (
            f"{records:,} tuning records, CPU beyond start-up",
            f"{cpu_s / floor.cpu_s:.1f} times the floor ({records / cpu_s:,.0f} records per CPU-s, floor "
            f"{records / floor.cpu_s:,.0f}); peak {mine.peak_mib:,.0f} MiB",
        )
        for name, peer in zip(names, peers, strict=True):
            yield (
                f"the same, against the peer `{name}`",
                f"{mine.wall_s / peer.wall_s:.2f} times its wall time ({mine.wall_s:.1f} s, {peer.wall_s:.1f} s); it "
                f"takes {peer.cpu_s / floor.cpu_s:.1f} times the floor's CPU",
            )

    def graphs(self) -> Iterator[Row]:
        ops = generate.graphs(self.home / "graphs", count := self._scaled(2000))
        start, mine = (cost.cpu_s for cost in in_turns(self._start_up, _first_audit(self.home / "graphs")))
        yield f"{count:,} graphs, with shapes and conformance", f"{ops / (mine - start):,.0f} ops per CPU-s"

    def weights(self) -> Iterator[Row]:
        """CPU is that of `inspect`, which takes the same stages: a run's start-up varies by more than this work."""
        small, large = (generate.checkpoint(self.home / f"weights{n}", n) for n in (1000, self._scaled(4 * 10**9)))
        size = sum(file.stat().st_size for file in large.parent.iterdir())
        floor = _cpu_beyond(small.parent, large.parent, sys.executable, "-c", SHA256_ALONE)
        mine = _cpu_beyond(small.parent, large.parent, ZOOAUDIT, "inspect")
        more_mib = _audit(large.parent)().peak_mib - _audit(small.parent)().peak_mib
        shutil.rmtree(large.parent)
        yield (
            f"{size / 1e9:.1f} GB of safetensors, hashed and scanned",
            f"{mine / floor:.2f} times the CPU of SHA-256 alone ({mine:.1f} s, {floor:.1f} s); {more_mib:,.0f} MiB "
            "more memory than a run on a small model",
        )

    def table(self) -> Iterator[Row]:
        rows = self._scaled(1_000_000)
        small, large = (generate.results_table(self.home / f"table{n}/results.csv", n) for n in (20, rows))
        floor = _cpu_beyond(small, large, sys.executable, "-c", READ_CSV)
        mine = _cpu_beyond(small, large, ZOOAUDIT, "inspect")
        yield (
            f"inspect a CSV of {rows:,} results, CPU beyond start-up",
            f"{mine / floor:.1f} times DuckDB's `read_csv` ({mine:.2f} s, {floor:.2f} s)",
        )

    def backfill(self) -> Iterator[Row]:
        few, warehouse = self._scaled(50), self.home / "backfilled"
        configs = [generate.result_documents(self.home / f"backfill{n}", 2000, n) for n in (few, 10 * few)]
        jobs = (_into_new(warehouse, "backfill", "--config", config) for config in configs)
        start, short, long = in_turns(self._start_up, *jobs)
        more_s, less_s = long.cpu_s - start.cpu_s, short.cpu_s - start.cpu_s
        yield (
            f"backfill of {10 * few} dated folders of Markdown and YAML against {few}, 2,000 series",
            f"{more_s / less_s:.1f} times the CPU beyond start-up ({more_s:.1f} s, {less_s:.1f} s); "
            f"{long.peak_mib / short.peak_mib:.2f} times the memory ({long.peak_mib:,.0f} MiB)",
        )

    def one_change(self) -> Iterator[Row]:
        """A layer is renamed, which no suite looks at. The server's own start-up and CPU do not count."""
        zoo = self.home / "changing"
        generate.tuning_logs(zoo, self._scaled(20_000))
        generate.graphs(zoo, self._scaled(200))
        generate.results(zoo, self._scaled(1000), range(30))
        graph, night = zoo / "models/1.param", _audit(zoo)

        def night_with_change() -> Cost:
            graph.write_text(graph.read_text().replace("ReLU relu", "ReLU relu_", 1))
            return night()

        with _prefect_server(self.home / "prefect"):
            night()
            less, more = in_turns(night, night_with_change, rounds=5)
        yield (
            "one small file changed and no suite has to run, with a Prefect server running",
            f"{more.cpu_s / less.cpu_s:.2f} times the CPU of a quiet night ({more.cpu_s:.1f} s, {less.cpu_s:.1f} s); "
            f"{more.peak_mib - less.peak_mib:,.0f} MiB more memory",
        )

    def quiet(self) -> Iterator[Row]:
        zoo, records = self._logs("large", 2_000_000)
        generate.graphs(zoo, count := self._scaled(2000))
        _audit(zoo)()
        start, mine = (cost.wall_s for cost in in_turns(self._start_up, _audit(zoo)))
        yield f"no change on {records:,} records and {count:,} graphs, wall", f"{mine / start:.2f} times start-up"
        generate.results(zoo, self._scaled(10_000), range(30))
        _audit(zoo)()
        command = (ZOOAUDIT, "sql", "--warehouse", f"{zoo}.warehouse", "--format", "csv")
        names = list(sql.folder("queries"))
        costs = in_turns(*(job(*command, name) for name in names))
        times = sorted((cost.wall_s, name) for cost, name in zip(costs, names, strict=True))
        yield (
            f"the {len(times)} cookbook queries on that and a month of series, whole command",
            f"median {times[len(times) // 2][0]:.2f} s, slowest {times[-1][0]:.2f} s (`{times[-1][1]}`)",
        )

    def files(self) -> Iterator[Row]:
        generate.small_files(zoo := self.home / "files", count := self._scaled(100_000))
        nights = _audit(zoo), _audit(self._tiny)
        for first in nights:
            first()
        many, one = (cost.cpu_s for cost in in_turns(*nights))
        yield f"no change over {count:,} files", f"{many - one:.1f} CPU-s beyond a night with no change on one file"

    def one_log(self) -> Iterator[Row]:
        generate.tuning_logs(zoo := self.home / "one", self._scaled(1_700_000), one_file=True)
        start, mine = in_turns(self._start_up, _first_audit(zoo))
        size = next(zoo.rglob("*.log")).stat().st_size
        cores = (mine.cpu_s - start.cpu_s) / (mine.wall_s - start.wall_s)
        shutil.rmtree(zoo)
        yield f"one log of {size / 1e9:.1f} GB", f"{cores:.1f} cores busy beyond start-up"

    def scaling(self) -> Iterator[Row]:
        (small_zoo, few), (large_zoo, many) = self._logs("small", 500_000), self._logs("huge", 5_000_000)
        start, small, large = in_turns(self._start_up, _first_audit(small_zoo), _first_audit(large_zoo))
        size = Path(f"{large_zoo}.warehouse/zoo.duckdb").stat().st_size
        shutil.rmtree(large_zoo)
        yield (
            f"{many:,} records against {few:,}",
            f"{(large.cpu_s - start.cpu_s) / (small.cpu_s - start.cpu_s):.1f} times the CPU and "
            f"{(large.wall_s - start.wall_s) / (small.wall_s - start.wall_s):.1f} times the wall time beyond start-up; "
            f"{large.peak_mib / small.peak_mib:.2f} times the memory ({large.peak_mib:,.0f} MiB); a warehouse of "
            f"{size / 2**20:,.0f} MiB",
        )

    def growth(self) -> Iterator[Row]:
        """Only size counts here, so the nights go through the stages without Prefect."""
        zoo, _ = self._logs("growing", 300_000)
        nightly, once = (load(None, [zoo], self.home / name) for name in ("nightly", "once"))
        with worker_pools(nightly):
            for night, config in enumerate([*[nightly] * 31, once]):
                if 0 < night <= 30:
                    generate.append_to_logs(zoo, 0.01, night)
                with opened(config, mail=False) as run:
                    audit(run)
        grown, whole = ((config.warehouse / "zoo.duckdb").stat().st_size / 2**20 for config in (nightly, once))
        yield (
            "30 nights that each append 1%",
            f"{grown / whole:.2f} times the size of one load ({grown:.0f} MiB, {whole:.0f} MiB)",
        )

    def series(self) -> Iterator[Row]:
        count = self._scaled(10_000)
        nights = (_next_night(self.home / f"series{history}", count, history) for history in (30, 365))
        month, year = (cost.cpu_s for cost in in_turns(*nights))
        yield (
            f"one more night on {count:,} series, a year of history against a month",
            f"{year / month:.2f} times the CPU ({year:.1f} s, {month:.1f} s)",
        )

    def report(self) -> Iterator[Row]:
        _audit_results(zoo := self.home / "wide", count := self._scaled(20_000), range(30))
        written = measure(ZOOAUDIT, "report", "--warehouse", f"{zoo}.warehouse")
        measure(ZOOAUDIT, "demo", "--dir", self.home / "demo")
        file = Path(f"{zoo}.warehouse/report.html")
        mine, demo = report_page.openings([file, self.home / "demo/warehouse/report.html"])
        yield (
            f"the report of {count:,} series and 30 nights",
            f"{file.stat().st_size / 1e6:.1f} MB, written in {written.cpu_s:.1f} CPU-s; opened and searched in "
            f"{mine.usable_s / demo.usable_s:.1f} times the demo's time ({mine.usable_s:.2f} s, "
            f"{demo.usable_s:.2f} s), with {mine.other_requests} other requests",
        )

    @cached_property
    def _tiny(self) -> Path:
        generate.tuning_logs(self.home / "tiny", 20, one_file=True)
        return self.home / "tiny"

    @property
    def _start_up(self) -> Job:
        """The same command on a zoo of one small file, into a new warehouse."""
        return _first_audit(self._tiny)

    def _scaled(self, count: int) -> int:
        return max(int(count * self.scale), 2)

    def _logs(self, name: str, records: int) -> tuple[Path, int]:
        if not (self.home / name).exists():
            generate.tuning_logs(self.home / name, self._scaled(records))
        return self.home / name, self._scaled(records)


def _audit(zoo: Path, *flags: str) -> Job:
    return job(ZOOAUDIT, "run", zoo, "--warehouse", f"{zoo}.warehouse", *flags)


def _first_audit(zoo: Path) -> Job:
    return _into_new(Path(f"{zoo}.warehouse"), "run", zoo)


def _into_new(warehouse: Path, *words: str | Path) -> Job:
    def from_nothing() -> Cost:
        shutil.rmtree(warehouse, ignore_errors=True)
        return measure(ZOOAUDIT, *words, "--warehouse", warehouse)

    return from_nothing


def _audit_results(zoo: Path, series: int, nights: range) -> Cost:
    """Adds the results of those nights to the zoo, and audits it on the last of them."""
    generate.results(zoo, series, nights)
    return _audit(zoo, "--as-of", str(generate.FIRST_NIGHT + timedelta(days=nights[-1])))()


def _next_night(zoo: Path, series: int, history: int) -> Job:
    """Audits so many nights now. Each call of the job audits one more."""
    _audit_results(zoo, series, range(history))
    later = (range(night, night + 1) for night in itertools.count(history))
    return lambda: _audit_results(zoo, series, next(later))


def _peer(name: str, zoo: Path) -> Job:
    return job(sys.executable, Path(__file__).with_name("peers.py"), name, zoo)


def _cpu_beyond(small: Path, large: Path, *command: str | Path) -> float:
    """What the command takes on the large input, less what it takes on the small one."""
    more, less = in_turns(job(*command, large), job(*command, small))
    return more.cpu_s - less.cpu_s


@contextmanager
def _prefect_server(home: Path) -> Iterator[None]:
    """Commands that start within it use this server."""
    home.mkdir()
    with (
        patch.dict(os.environ, DO_NOT_TRACK="1", PREFECT_SERVER_ANALYTICS_ENABLED="false"),
        local_server(home, 0) as server,
    ):
        os.environ.update(server.client_variables)
        yield


def main() -> None:
    groups = [name for name in vars(Sitting) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    parser.add_argument("--only", type=lambda text: text.split(","), default=groups, help=f"of {','.join(groups)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.only) - set(groups):
        parser.error(f"no group {unknown.pop()}")
    print("| work | measured |\n|---|---|")
    with tempfile.TemporaryDirectory() as home:
        sitting = Sitting(Path(home), arguments.scale)
        for group in arguments.only:
            for work, measured in getattr(sitting, group)():
                print(f"| {work} | {measured} |", flush=True)


if __name__ == "__main__":
    main()
