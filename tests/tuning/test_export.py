import csv
import io

import pyarrow.parquet as pq
import pytest
from samples.tuning import ansor_record, meta_record, meta_workload, record

from zooaudit.cli import invoke

GPU = "cuda -model=t4"


@pytest.fixture
def export(simulated, capsys):
    def run(*arguments, status=0):
        assert invoke(["export", *map(str, arguments), "--warehouse", str(simulated.warehouse)]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


def test_the_best_record_of_each_task_is_written_as_it_was_logged(export, tmp_path):
    export("tunings", "--target", "t4", "-o", tmp_path / "best.log")
    oddly_spaced, other = record(0.0001, target=GPU).replace(", ", ",  "), record(0.0007, target=GPU, kernel=5)
    assert (tmp_path / "best.log").read_bytes() == (oddly_spaced + other).encode()
    assert export("tunings", "--path", "logs/spare") == record(0.0002, target=GPU) + other


def test_formats_are_never_mixed(export):
    assert "ansor and autotvm" in export("tunings", "--path", "logs/*", status=2)
    assert export("tunings", "--format", "ansor") == ansor_record(0.001)


def test_a_meta_schedule_database_is_numbered_anew(export, tmp_path):
    export("tunings", "--format", "meta-schedule", "-o", tmp_path / "db")
    assert (tmp_path / "db/database_workload.json").read_text() == meta_workload(11) + meta_workload(12)
    assert (tmp_path / "db/database_tuning_record.json").read_text() == meta_record(0, [0.003]) + meta_record(
        1, [0.004]
    )


def test_a_view_is_written_as_csv_or_parquet(export, tmp_path):
    rows = csv.DictReader(io.StringIO(export("tunings", "--format", "csv", "--path", "logs/gpu.log")))
    assert sorted(float(row["cost_s"]) for row in rows) == [0.0001, 0.0003]
    export("models", "-o", tmp_path / "models.parquet")
    assert sorted(pq.read_table(tmp_path / "models.parquet")["framework"].to_pylist()) == ["mxnet"] * 2 + ["ncnn"] * 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["tunings", "--target", "tpu"], "No successful tuning record"),
        (["tunings", "--format", "meta-schedule"], "--output"),
        (["models", "--format", "autotvm"], "Only `tunings`"),
        (["models", "--target", "llvm"], "--target"),
        (["modles"], "`models`"),
    ],
)
def test_a_mistake_gets_the_next_step(export, arguments, words):
    assert words in export(*arguments, status=2)
