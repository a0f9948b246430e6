import json
import logging
import os
import sys

import pytest
from samples.benchmarks import workbook
from samples.weights import matrix, onnx_with_data, sharded
from support.deadly import Deadly
from support.git import Repository
from support.prefect import free_port
from support.sources import FILE_CHECKS, landed_rows, point_at, results, sample_files, statuses, twin

from zooaudit.core.errors import UsageError, ZooauditError
from zooaudit.ingest import remote
from zooaudit.ingest.pools import worker_pools

LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "scheduler_kwargs": {"dashboard": False},
    "silence_logs": logging.CRITICAL,
}
DOCUMENTS = {
    "a.yaml": "models:\n  - name: net1\n    devices:\n      pi:\n        median: 1\n",
    "b.json": json.dumps({"models": [{"name": "net2", "devices": {"pi": {"median": 2}}}]}),
    "c.md": "| Model | Device | Latency (ms) |\n|---|---|---|\n| net3 | pi | 3 |\n",
    "d.rst": ".. csv-table::\n   :header: Model, Device, Latency (ms)\n\n   net4, pi, 4\n",
    "e.xlsx": workbook(Times=[["Model", "Device", "Latency (ms)"], ["net5", "pi", 5]]),
}
MAPPING = """
[[results]]
match = ["documents/*.yaml", "documents/*.json"]
rows = "models.*.devices.{device}"
columns = { model = "models.name" }
values.median = { metric = "latency", unit = "ms" }
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler and two worker processes, restarted when they die. To save restarts, Dask retries nothing."""
    import dask
    from distributed import LocalCluster

    home = tmp_path_factory.mktemp("dask")
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0, "temporary-directory": str(home)}),
        LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as started,
    ):
        yield started


@pytest.fixture
def audit_on(tmp_path, monkeypatch):
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "prefect"))
    from zooaudit.flows.cluster import on_cluster

    def audit(zoo, address):
        with worker_pools(zoo.config) as pools, on_cluster(pools, address):
            return zoo.audit(only=FILE_CHECKS)

    return audit


def test_a_cluster_gives_the_same_rows_though_a_worker_is_killed(zoo, cluster, audit_on, monkeypatch):
    zoo.put_all(sample_files() | {"once.csv": results(net=1)})
    zoo.put_all(sharded({"a": matrix(0)}, {"b": matrix(1)}) | onnx_with_data(matrix(2), "data/w.bin"), "several/")
    zoo.put_all(DOCUMENTS, "documents/")
    point_at(zoo, zoo.files, MAPPING)
    local = twin(zoo, "local")
    local.audit(only=FILE_CHECKS)
    monkeypatch.setattr("zooaudit.audit.pipeline.open_source", Deadly)

    assert audit_on(zoo, cluster.scheduler_address).status == "complete"
    _, killed, survivor, *_ = (zoo.home / "opened by").read_text().split()
    assert len({killed, survivor, str(os.getpid())}) == 3
    assert landed_rows(zoo) == landed_rows(local)
    scanned = zoo.column("SELECT DISTINCT format FROM tensors JOIN artifacts USING (path) WHERE nans = 0 ORDER BY 1")
    assert scanned == ["gguf", "onnx", "openvino-ir", "pytorch", "safetensors", "tflite"]
    assert zoo.column("SELECT name FROM tensors WHERE path LIKE 'several/%' AND nans = 0 ORDER BY 1") == ["a", "b", "w"]
    measured = zoo.rows("SELECT model, device, value FROM measurements WHERE path LIKE 'documents/%' ORDER BY value")
    assert measured == [(f"net{n}", "pi", n / 1000) for n in (1, 2, 3, 4, 5)]


def test_a_file_that_kills_every_worker_costs_that_file(zoo, cluster, audit_on, monkeypatch):
    zoo.put_all({"a.csv": results(a=1), "poison.csv": results(b=1), "z.csv": results(z=1)})
    monkeypatch.setattr("zooaudit.audit.pipeline.open_source", Deadly)
    audit_on(zoo, cluster.scheduler_address)
    assert statuses(zoo) == {"a.csv": "ok", "poison.csv": "rejected", "z.csv": "ok"}
    assert zoo.column("SELECT code FROM problems") == ["worker_died"]


def test_a_worker_with_other_readers_is_refused(zoo, cluster, audit_on, monkeypatch):
    zoo.put("a.csv", results(a=1))
    monkeypatch.setattr(remote, "reader_versions", lambda: {"measurements": 0})
    with pytest.raises(ZooauditError, match="another release of zooaudit"):
        audit_on(zoo, cluster.scheduler_address)


def test_what_is_missing_is_said(zoo, audit_on, monkeypatch):
    address = f"tcp://127.0.0.1:{free_port()}"
    monkeypatch.setattr("zooaudit.flows.cluster.CONNECT_S", 0.2)
    with pytest.raises(ZooauditError, match=f"scheduler at {address} does not answer"):
        audit_on(zoo, address)
    with pytest.raises(UsageError, match="not the address of a Dask scheduler"):
        audit_on(zoo, "dusk://127.0.0.1:1")
    monkeypatch.setitem(sys.modules, "prefect_dask.task_runners", None)
    with pytest.raises(UsageError, match="needs the `dask` extra"):
        audit_on(zoo, address)


def test_a_cluster_that_has_no_worker_or_goes_away_ends_the_run(zoo, audit_on, monkeypatch):
    from distributed import LocalCluster

    zoo.put("a.csv", results(a=1))
    with LocalCluster(n_workers=0, **LOOPBACK) as empty:
        monkeypatch.setattr("zooaudit.flows.cluster.NO_WORKERS_S", 0)
        with pytest.raises(ZooauditError, match="has had no worker"):
            audit_on(zoo, empty.scheduler_address)

        def leave_when_asked(futures):
            empty.close()
            return []

        monkeypatch.setattr("zooaudit.flows.cluster.NO_WORKERS_S", 60)
        monkeypatch.setattr("zooaudit.flows.cluster.Cluster._finished", staticmethod(leave_when_asked))
        with pytest.raises(ZooauditError, match="stopped answering"):
            audit_on(zoo, empty.scheduler_address)


def test_the_backfill_command_on_a_cluster(zoo, cluster, prefect_server):
    repository = Repository(zoo.home / "zoo.git")
    _, cut = repository.commit({"r.csv": results(net=1)}, {"r.csv": results(net=2), "x-symbol.json": "{" * 2**19})
    point_at(zoo, repository.url, top=f"workers = 0\ndask_scheduler = '{cluster.scheduler_address}'")
    tasks = cluster.scheduler.n_tasks
    done = prefect_server.zooaudit("backfill", "--config", zoo.config_file, "--json")

    assert done.returncode == 0, done.stdout + done.stderr
    assert "Loading zoo: commit 1 of 2, 2031-01-01" in done.stderr
    assert [each["commit"] for each in json.loads(done.stdout)["incidents"]] == [cut]
    assert zoo.column("SELECT value FROM measurements ORDER BY measured_at") == [0.001, 0.002]
    assert cluster.scheduler.n_tasks > tasks
    assert not list(zoo.warehouse.rglob("*.eml"))
