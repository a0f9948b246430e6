import pytest
from support.git import ALONE, Repository
from support.s3 import bucket  # noqa: F401


@pytest.fixture
def repository(tmp_path, monkeypatch):
    for name, value in (ALONE | {"no_proxy": "127.0.0.1"}).items():
        monkeypatch.setenv(name, value)
    return Repository(tmp_path / "zoo.git")
