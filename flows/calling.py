"""Calls the flows from Python, and explains what goes wrong in Prefect itself."""

from collections.abc import Mapping
from typing import Any

from prefect.settings import get_current_settings
from zooaudit.flows.nightly import nightly
from zooaudit.flows.server import Server, connected

from zooaudit.audit.run import fail
from zooaudit.config.loading import without_secrets
from zooaudit.config.settings import Config
from zooaudit.core.errors import ZooauditError
from zooaudit.core.summary import Backfilled, Summary


def call(config: Config, parameters: Mapping[str, Any], server: Server | None) -> Summary:
    """An incomplete run is a failure to Prefect, and a summary to our caller."""
    try:
        with connected(server):
            outcome: Any = nightly(**parameters, return_state=True).result(raise_on_failure=False)
    except Exception as error:
        fail(config, prefect_failed(error, server), as_of=parameters["as_of"], mail=parameters["mail"])
    if isinstance(outcome, Summary):
        return outcome
    raise outcome if isinstance(outcome, BaseException) else ZooauditError("The run was cancelled in Prefect.")


def call_backfill(parameters: Mapping[str, Any], server: Server | None) -> Backfilled:
    from zooaudit.flows.backfill import backfill

    try:
        with connected(server):
            outcome: Any = backfill(**parameters, return_state=True).result(raise_on_failure=False)
    except Exception as error:
        raise prefect_failed(error, server) from None
    if isinstance(outcome, Backfilled):
        return outcome
    raise outcome if isinstance(outcome, BaseException) else ZooauditError("The backfill was cancelled in Prefect.")


def prefect_failed(error: BaseException, own_server: Server | None) -> ZooauditError:
    while inner := error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__:
        error = inner
    cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
    if own_server:
        sentence = f"Prefect cannot run on {own_server.home} ({cause}); set PREFECT_HOME to a new, writable folder."
    else:
        url = get_current_settings().api.url
        sentence = f"Prefect's server at {url} cannot be used ({cause}); start it, or unset PREFECT_API_URL."
    return ZooauditError(without_secrets(sentence))
