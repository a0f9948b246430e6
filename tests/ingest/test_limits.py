"""Each limit refuses its file in a process that could not hold it, and the run goes on."""

import json
import os
import subprocess
import sys
import textwrap
import zlib

import pytest
from samples.tuning import record

from zooaudit.ingest.workers import Died, Workers

MIB = 2**20
CAPPED = textwrap.dedent("""
    import json, resource, sys, tempfile
    from pathlib import Path
    from zooaudit.config.settings import SourceConfig
    from zooaudit.core.limits import Limits
    from zooaudit.sources.folder import Folder
    from zooaudit.ingest.plan import Job
    from zooaudit.ingest.probe import Request, probe_files
    from zooaudit.ingest.spool import read_jobs

    source, found = Folder(SourceConfig(name="zoo", url=sys.argv[1])), {}
    used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_DATA, (used + 400 * 2**20,) * 2)
    for entry in source.list():
        limits = Limits(**json.loads(sys.argv[2]).get(entry.path, {}))
        (probe,) = probe_files(source, limits, [Request(entry, {}, None)])
        problem = probe.identity.problem
        if not problem:
            job = Job(1, 1, probe.identity.format, probe.entry, 0, None, {}, {}, probe.sha256)
            problem = read_jobs(source, limits, Path(sys.argv[3]), [job]).outcomes[1].rejection
        found[entry.path] = problem and problem.message
    print(json.dumps(found))
""")


def sparse(file, head, size):
    file.write_bytes(head.encode())
    os.truncate(file, size)


def packed(file, head, filler, megabytes):
    packer = zlib.compressobj(1 if len(filler) > 1 else 6, wbits=31)
    block = filler * (MIB // len(filler))
    file.write_bytes(
        b"".join([packer.compress(head), *(packer.compress(block) for _ in range(megabytes))]) + packer.flush()
    )


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs /proc")
def test_each_limit_holds_under_a_memory_cap(zoo, tmp_path):
    graph = '{"nodes": [{"op": "null", "name": "data", "inputs": []}], "arg_nodes": [0], "heads": [[0, 0]], "x": '
    sparse(zoo.files / "file", record(), 300 * 2**30)
    sparse(zoo.files / "line", record(), 450 * MIB)
    sparse(zoo.files / "document", graph + " " * 70_000, 450 * MIB)
    packed(zoo.files / "ratio", record().encode(), b"\n", 80)
    packed(zoo.files / "unpacked", b"", record().encode(), 3)
    zoo.put("nesting", graph + "[" * 100_000 + "]" * 100_000 + "}")
    zoo.put("good", record())
    limits = json.dumps({"unpacked": {"unpacked_bytes": 2 * MIB}, "document": {"document_bytes": 420 * MIB}})
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, zoo.files, limits, tmp_path], capture_output=True, cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr.decode()
    found = json.loads(done.stdout)
    assert found.pop("good") is None
    assert "nested" in found.pop("nesting")
    assert "`limits.unpacked_ratio`" in found.pop("ratio")
    assert {name: f"`limits.{name}_bytes`" in message for name, message in found.items()} == dict.fromkeys(
        ("file", "line", "document", "unpacked"), True
    )


def test_a_file_over_a_limit_is_rejected_whole_and_read_once_the_limit_is_raised(zoo):
    zoo.put_all({"long.log": record() + record(more={"pad": "x" * 900}), "good.log": record(2)})
    zoo.configure("[limits]\nline_bytes = 800")
    assert zoo.audit(only=["file_damaged"]).files == {"ok": 1, "rejected": 1}
    assert zoo.rows("SELECT path, line, code FROM problems") == [("long.log", 2, "over_limit")]
    zoo.put("neighbour.log", record(3))
    assert zoo.audit(only=["file_damaged"]).files_read == 1
    zoo.configure("[limits]\nunpacked_ratio = 401")
    summary = zoo.audit(only=["file_damaged"])
    assert (summary.files, summary.files_read) == ({"ok": 3}, 1)
    assert zoo.rows("SELECT count(*) FROM store.tuning_rows UNION ALL SELECT count(*) FROM store.problem_rows") == [
        (4,),
        (0,),
    ]


def test_a_worker_that_dies_costs_only_the_item_that_killed_it():
    def work(batch):
        return [os._exit(9) if item == 4 else item for item in batch]

    workers = Workers(2)
    try:
        results = list(workers.map(work, [[0, 1], [2], [3, 4, 5], [6], [7], [8]]))
    finally:
        workers.close()
    assert [result for result in results if isinstance(result, Died)] == [Died(4)]
    assert sorted(item for result in results if isinstance(result, list) for item in result) == [0, 1, 2, 3, 5, 6, 7, 8]
