"""The demo, built once for all the tests that look at it."""

import io
from contextlib import redirect_stdout
from types import SimpleNamespace

import pytest

from zooaudit import api
from zooaudit.audit.pipeline import audit
from zooaudit.audit.run import opened
from zooaudit.cli import invoke
from zooaudit.config.loading import load


def run_without_prefect(*, config, as_of):
    with opened(load(config), as_of=as_of) as run:
        return audit(run)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """What `zooaudit demo` wrote and printed."""
    folder, printed = tmp_path_factory.mktemp("demo"), io.StringIO()
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(printed):
        patch.setattr(api, "run", run_without_prefect)
        status = invoke(["demo", "--dir", str(folder)])
    warehouse = folder / "warehouse"
    return SimpleNamespace(
        folder=folder, warehouse=warehouse, report=warehouse / "report.html", status=status, printed=printed.getvalue()
    )
