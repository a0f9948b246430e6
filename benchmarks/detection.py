"""Scores the regression detector with its default settings: on a seeded simulated set, or on a folder of your own.

    python benchmarks/detection.py [FOLDER] [--seed 0] [--series 600] [--nights 60]

FOLDER holds two CSV files. A row of truth.csv with a ratio under 1 is a speed-up, which must not alert.

    measurements.csv   model,device,metric,value,unit,measured_at
    truth.csv          model,device,metric,first_bad_night,ratio

A hit is a series' first alert within ten nights of its first bad night. Every other alert is false.
"""

import argparse
import csv
import shutil
import tempfile
from datetime import date, datetime, timedelta
from pathlib import Path

import duckdb
import numpy as np
from attrs import evolve

from zooaudit.audit.pipeline import audit
from zooaudit.audit.run import opened
from zooaudit.config.loading import load

FIRST_NIGHT = date(2026, 1, 1)
SCORE = """
WITH slowdowns AS (
    SELECT model, device, metric, first_bad_night::DATE AS first_bad_night
    FROM read_csv($truth, all_varchar = true) WHERE ratio::DOUBLE > 1
), hits AS (
    SELECT min(detected_at::DATE - first_bad_night) AS delay
    FROM regressions JOIN slowdowns USING (model, device, metric)
    WHERE detected_at::DATE - first_bad_night BETWEEN 0 AND 10
    GROUP BY model, device, metric
)
SELECT count(*), median(delay), (SELECT count(*) FROM slowdowns), (SELECT count(*) FROM regressions),
       (SELECT count(*) FROM points)
FROM hits
"""


def simulate(folder: Path, seed: int, series: int, nights: int) -> None:
    """Noise of 0.4% to 15% with slow spells. Half of the series step up by 3% to 100%, and one in twenty speeds up."""
    rng = np.random.default_rng(seed)
    noise = np.exp(rng.uniform(np.log(0.004), np.log(0.15), (series, 1)))
    is_spike = rng.random((series, nights)) < 0.03
    is_spike[:, 1:] |= is_spike[:, :-1] & (rng.random((series, nights - 1)) < 0.28)
    wobble = noise * (rng.standard_t(5, is_spike.shape) + is_spike * rng.exponential(8, is_spike.shape))
    size = np.exp(rng.uniform(np.log(0.03), 0, series))
    ratio = np.select([np.arange(series) % 2 == 0, np.arange(series) % 20 == 1], [1 + size, 1 / (1 + size)], 1)
    first_bad = rng.integers(nights // 4, nights - 10, series)
    values = 10 * np.exp(wobble) * np.where(np.arange(nights) >= first_bad[:, None], ratio[:, None], 1)

    days = [FIRST_NIGHT + timedelta(days=night) for night in range(nights)]
    names = [(f"simulated-{number}", f"device-{number % 8}", "latency") for number in range(series)]
    with (folder / "measurements.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["model", "device", "metric", "value", "unit", "measured_at"])
        for night, day in enumerate(days):
            table.writerows(
                (*name, f"{value:.5g}", "ms", day) for name, value in zip(names, values[:, night], strict=True)
            )
    with (folder / "truth.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["model", "device", "metric", "first_bad_night", "ratio"])
        table.writerows((*names[n], days[first_bad[n]], ratio[n]) for n in np.flatnonzero(ratio != 1))


def score(folder: Path, home: Path) -> str:
    (home / "zoo").mkdir()
    shutil.copy(folder / "measurements.csv", home / "zoo")
    (home / "zooaudit.toml").write_text("workers = 0\n[[source]]\nname = 'zoo'\nurl = 'zoo'\n")
    config = load(home / "zooaudit.toml")
    with opened(config, command="run", as_of=datetime(2100, 1, 1), mail=False) as run:
        audit(evolve(run, checks=[]))
    with duckdb.connect(config.warehouse / "zoo.duckdb", read_only=True) as con:
        [(hits, delay, slowdowns, alerts, points)] = con.execute(SCORE, {"truth": str(folder / "truth.csv")}).fetchall()
    return (
        f"{hits:,} of {slowdowns:,} slowdowns found, F1 {2 * hits / max(alerts + slowdowns, 1):.3f}, "
        f"{1000 * (alerts - hits) / max(points, 1):.2f} false alerts per 1000 points, median delay {delay} nights"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--series", type=int, default=600)
    parser.add_argument("--nights", type=int, default=60)
    args = parser.parse_args()
    if args.nights < 20:
        parser.error("--nights must be at least 20")
    for name in ("measurements.csv", "truth.csv") if args.folder else ():
        if not (args.folder / name).is_file():
            parser.error(f"{args.folder} has no {name}")
    with tempfile.TemporaryDirectory() as home:
        if not args.folder:
            simulate(Path(home), args.seed, args.series, args.nights)
        print(f"{args.folder or f'simulated, seed {args.seed}'}: {score(args.folder or Path(home), Path(home))}")


if __name__ == "__main__":
    main()
