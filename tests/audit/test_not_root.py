"""Root may write to anything, so a wrong file mode shows only for another user."""

import os
import pwd
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from samples.tuning import log

import zooaudit

PATHS = f"import site; site.addsitedir({sysconfig.get_path('purelib')!r}); "
AUDIT = """
import duckdb
from zooaudit.config.loading import load
from attrs import evolve
from zooaudit.audit.pipeline import audit
from zooaudit.audit.run import opened

for night in range(4):
    with opened(load()) as run:
        summary = audit(evolve(run, checks=[]))
    if night == 0:
        mine = duckdb.connect("warehouse/zoo.duckdb")
        mine.execute("CREATE TABLE mine AS FROM tunings")
print(summary.reasons, mine.execute("SELECT count(*) FROM mine").fetchall())
"""


def as_nobody():
    """An interpreter that `nobody` may run: ours, or else the system's of the same version with our packages."""
    nobody = pwd.getpwnam("nobody")
    user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    for python in (sys.executable, f"/usr/bin/python{sysconfig.get_python_version()}"):
        with suppress(OSError, subprocess.CalledProcessError):
            probe = f"{PATHS}import duckdb; open({zooaudit.__file__!r})"
            subprocess.run([python, "-c", probe], check=True, capture_output=True, cwd="/", **user)
            return python, user
    pytest.skip("`nobody` can reach no interpreter that has zooaudit")


def test_a_user_who_is_not_root_audits_connects_and_prunes(empty_warehouse):
    python, user = as_nobody() if os.geteuid() == 0 else (sys.executable, {})
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are closed to other users
        home = Path(folder)
        shutil.copytree(empty_warehouse, home / "warehouse")
        (home / "zoo").mkdir()
        (home / "zoo/a.log").write_text(log({16: 0.001}))
        (home / "zooaudit.toml").write_text("workers = 0\nkeep_generations = 1\n[[source]]\nurl = 'zoo'\n")
        for path in (home, *home.rglob("*")) if user else ():
            os.chown(path, user["user"], user["group"])
        options = {"cwd": home, "env": os.environ | {"HOME": folder}, "capture_output": True, "text": True}
        done = subprocess.run([python, "-c", PATHS + AUDIT], **options, **user)
        assert done.stdout == "[] [(1,)]\n", done.stderr
        assert sorted(int(path.name) for path in (home / "warehouse/gen").iterdir()) == [1, 4]
