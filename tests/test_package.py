"""The built wheel, used from an unrelated folder; and the steps of CONTRIBUTING.md, followed in it word for word."""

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
from samples import all_samples
from zooaudit.config.loading import load
from zooaudit.audit.pipeline import audit
from zooaudit.audit.run import opened

for files in all_samples().values():
    for name, data in files.items():
        open(f"zoo/{name}", "wb").write(data)
with opened(load(None, ["zoo"])) as run:
    audit(run)
with zooaudit.connect() as con:
    findings = con.execute("SELECT check_name, path, message FROM findings ORDER BY ALL").fetchall()
    runtimes = con.execute("SELECT runtime FROM runtimes WHERE framework = 'ncnn' AND is_default").fetchall()
try:
    zooaudit.diff("zoo/reviews.txt", "zoo/reviews.txt")
except zooaudit.UsageError as error:
    refusal = error
print(json.dumps([zooaudit.__file__, findings, runtimes, zooaudit.inspect("zoo/reviews.txt"), refusal], default=str))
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


def files_shown(page):
    return re.findall(r"^`([\w/.-]+)`:\n\n```\w+\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def add(file, text):
    """Only ever a new file: the steps promise that they change no other."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("x") as opened:
        opened.write(text)


def test_a_reader_a_check_a_subject_and_a_runtime_table_are_added_as_the_manual_says(site, tmp_path):
    package = site / "zooaudit"
    for name, text in files_shown("CONTRIBUTING.md"):
        assert re.match(r"(zooaudit|sql|schemas)/(results|reviews)/|tests/samples/", name)
        add(site / name.removeprefix("tests/") if name.startswith(("zooaudit/", "tests/")) else package / name, text)
    shutil.copy(ROOT / "tests/samples/__init__.py", site / "samples")
    add(package / "reviews/__init__.py", "")
    add(package / "reviews/readers/__init__.py", "")
    subjects = package / "subjects.py"
    subjects.write_text(re.sub(r"^(NAMES = \([^)]*?),?\s*\)", r'\1, "reviews")', subjects.read_text(), flags=re.M))
    tables = package / "operators/tables/runtimes"
    add(tables / "ncnn-20270101.json", (tables / "ncnn-20260526.json").read_text())

    for name, text in files_shown("docs/sql.md"):  # a user's own check and suite
        add(tmp_path / name, text)
    add(tmp_path / "zooaudit.toml", 'check_folders = ["checks"]\nsuite_folders = ["expectations"]\n')
    add(tmp_path / "zoo/odd.log", "started quick in 80 ms\n" * 5 + "started odd in nan ms\n")
    done = subprocess.run(
        [sys.executable, "-c", AUDIT], cwd=tmp_path, env={"PYTHONPATH": str(site)}, capture_output=True
    )
    assert (done.returncode, done.stderr.decode()) == (0, "")
    home, findings, runtimes, inspected, refusal = json.loads(done.stdout)
    assert Path(home).is_relative_to(site)
    assert [finding[:2] for finding in findings] == [
        ["expect_small_files", "reviews.txt"],
        ["expect_small_files", "start.log"],
        ["file_damaged", "odd.log"],
        ["review_refused", "reviews.txt"],
        ["slow_start", "start.log"],
    ]
    assert [message for *_, message in findings[3:]] == ["slow was refused", "slow takes 2.4 s to start"]
    assert runtimes == [["ncnn 20270101"]]
    assert (inspected["kind"], inspected["reviews"], inspected["approved"]) == ("review", 2, 1)
    assert "of the kind `review`, which `diff` cannot compare" in refusal


def test_the_locks_name_no_address_and_only_one_has_the_tools_for_development():
    texts = [(ROOT / name).read_text() for name in ("requirements.lock", "requirements-dev.lock")]
    assert not any("://" in text for text in texts)
    users, developers = ({line.split()[0] for line in text.splitlines() if "==" in line} for text in texts)
    assert users < developers
    assert {"pytest", "mypy", "moto", "playwright"} <= {pin.partition("==")[0] for pin in developers - users}
