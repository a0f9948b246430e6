import shutil

import pytest
from support.prefect import prefect_server  # noqa: F401
from support.smtp import smtp  # noqa: F401
from support.zoo import Zoo

from zooaudit.store.warehouse import writing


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
