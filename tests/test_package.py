"""The built wheel, used from an unrelated folder; and the extending page, followed in it word for word."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
INSIDE = ("flows", "sql", "schemas", "expectations")
AUDIT = """
import json, zooaudit
from zooaudit.config.loading import load
from zooaudit.audit.pipeline import audit
from zooaudit.audit.run import opened

with opened(load(None, ["zoo"])) as run:
    audit(run)
with zooaudit.connect() as con:
    findings = con.execute("SELECT check_name, message FROM findings ORDER BY 1").fetchall()
print(json.dumps([zooaudit.__file__, findings]))
"""


def shipped(folder):
    files = (file for file in (ROOT / folder).rglob("*") if file.is_file() and "__pycache__" not in file.parts)
    return [file.relative_to(ROOT) for file in files if file.resolve() == file]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    tree, site = tmp_path_factory.mktemp("tree"), tmp_path_factory.mktemp("site")
    for file in (
        Path("pyproject.toml"),
        Path("README.md"),
        *(f for top in ("zooaudit", *INSIDE) for f in shipped(top)),
    ):
        (tree / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, tree / file)
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=tree, check=True, capture_output=True)
    with zipfile.ZipFile(next((tree / "dist").glob("*.whl"))) as wheel:
        wheel.extractall(site)
    return site


def test_the_wheel_has_every_file(site):
    wanted = [*shipped("zooaudit"), *("zooaudit" / file for top in INSIDE for file in shipped(top))]
    assert [str(file) for file in wanted if not (site / file).exists() and file.suffix != ".md"] == []


def test_a_format_a_check_and_a_suite_from_the_extending_page_work_with_no_file_edited(site, tmp_path):
    page = (ROOT / "docs/extending.md").read_text()
    examples = re.findall(r"^`([\w/.-]+)`:\n\n```\w+\n(.*?)^```", page, re.M | re.S)
    assert len(examples) == 4
    for name, text in examples:
        with (site / "zooaudit" / name.removeprefix("zooaudit/")).open("x") as file:
            file.write(text)
    (tmp_path / "zoo").mkdir()
    (tmp_path / "zoo/start").write_text("started slow in 2400 ms\nstarted quick in 80 ms\nstarted odd in nan ms\n")
    done = subprocess.run(
        [sys.executable, "-c", AUDIT], cwd=tmp_path, env={"PYTHONPATH": str(site)}, capture_output=True
    )
    assert (done.returncode, done.stderr.decode()) == (0, "")
    home, findings = json.loads(done.stdout)
    assert Path(home).is_relative_to(site)
    assert [name for name, _ in findings] == ["expect_small_files", "file_damaged", "slow_start"]
    assert findings[2][1] == "slow takes 2.4 s to start"


def test_the_lock_file_names_no_address():
    assert "://" not in (ROOT / "requirements.lock").read_text()
