import gc
import shutil

import pytest
from support.demo import demo  # noqa: F401
from support.git import repository  # noqa: F401
from support.prefect import prefect_server  # noqa: F401
from support.simulated import simulated  # noqa: F401
from support.smtp import smtp  # noqa: F401
from support.zoo import Zoo

from zooaudit.store import database
from zooaudit.store.warehouse import writing

gc.set_threshold(100_000, 50, 50)  # Prefect and Great Expectations leave many objects for each collection to visit
WHOLE_SYSTEM = ("flows/", "sources/", "audit/test_recovery", "audit/test_not_root", "store/test_migr", "test_package")
"""Tests that start servers or whole processes, or upgrade a warehouse. So do those that need the demo."""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a dear fixture run in one process, and any others with the rest of their file."""
    for item in items:
        shared = next(
            (name for name in ("prefect_server", "demo", "simulated") if name in item.fixturenames), item.path.stem
        )
        item.add_marker(pytest.mark.xdist_group(shared))
        if shared == "demo" or item.nodeid.removeprefix("tests/").startswith(WHOLE_SYSTEM):
            item.add_marker(pytest.mark.system)


@pytest.fixture(scope="session", autouse=True)
def small_duckdb():
    """The tests' data is tiny, and they already keep every core busy. Small blocks make each published copy small."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(database.SETTINGS, "threads", 1)
        patch.setitem(database.SETTINGS, "default_block_size", 16384)
        yield


@pytest.fixture(scope="session")
def empty_warehouse(tmp_path_factory):
    """Made once: creating and commenting every view is the dearest part of a small audit."""
    folder = tmp_path_factory.mktemp("empty")
    with writing(folder) as writer:
        writer.con.execute("CHECKPOINT")
    return folder


@pytest.fixture
def zoo(tmp_path, empty_warehouse):
    shutil.copytree(empty_warehouse, tmp_path / "warehouse")
    return Zoo(tmp_path)
