"""The Prefect flows and their schedule. Importing this sets Prefect up, so it must come before Prefect itself."""

import os
from contextlib import suppress
from pathlib import Path

os.environ.update(
    DO_NOT_TRACK="1",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
    PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS="false",
)


def settle_home(warehouse: Path) -> None:
    """Prefect keeps its database in ~/.prefect. An account with no home gets a folder in the warehouse."""
    usual = os.path.expanduser("~/.prefect")  # noqa: PTH111  # Path raises if there is no home
    if "PREFECT_HOME" not in os.environ and not any(os.access(each, os.W_OK) for each in (usual, Path(usual).parent)):
        with suppress(OSError):  # the run says what is wrong with its warehouse
            (home := warehouse / "state" / "prefect").mkdir(parents=True, exist_ok=True)
            os.environ["PREFECT_HOME"] = str(home)
