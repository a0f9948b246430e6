"""Audits of any source, and what two warehouses of one zoo must agree on."""

import shutil
from datetime import timedelta

from attrs import evolve
from samples import all_samples

from support.zoo import Zoo, narrowed
from zooaudit.audit.backfill import backfill as load_history
from zooaudit.audit.run import opened
from zooaudit.subjects import TABLES

FILE_CHECKS = ["file_damaged", "file_vanished", "source_unavailable"]
HEADER = "model,device,metric,value,unit\n"


def results(**milliseconds):
    return HEADER + "".join(f"{model},board,latency,{value},ms\n" for model, value in milliseconds.items())


def sample_files():
    return {f"{name}/{file}": content for name, files in all_samples().items() for file, content in files.items()}


def point_at(zoo, url, more="", top="workers = 0"):
    zoo.config_file.write_text(f"{top}\n[[source]]\nname = 'zoo'\nurl = '{url}'\n{more}\n")
    return zoo


def twin(zoo, name):
    """Another warehouse with the same config. Call it before the first audit."""
    shutil.copytree(zoo.warehouse, zoo.home / name / "warehouse")
    other = Zoo(zoo.home / name)
    shutil.copy(zoo.config_file, other.config_file)
    return other


def backfill(zoo, only=FILE_CHECKS, tell=None):
    zoo.night += timedelta(days=1)
    with opened(zoo.config, as_of=zoo.night, command="backfill") as run:
        return load_history(evolve(narrowed(run, only), progress=tell or run.progress))


def statuses(zoo):
    return dict(zoo.rows("SELECT path, status FROM artifacts"))


def landed_rows(zoo):
    """Every file, and every row that was read from one."""
    queries = {"files": "SELECT path, sha256, size, kind, format, status, lead_path FROM artifacts"}
    queries |= {table: f"SELECT r::VARCHAR FROM store.{table} r" for table in TABLES.values()}
    return {name: zoo.rows(f"{query} ORDER BY ALL") for name, query in queries.items()}
