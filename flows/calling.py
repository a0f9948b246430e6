"""Calls the flows from Python, and explains what goes wrong in Prefect itself."""

from collections.abc import Mapping
from typing import Any, TypeVar

from prefect import Flow
from prefect.settings import get_current_settings

from zooaudit.audit.run import fail
from zooaudit.config.loading import without_secrets
from zooaudit.config.settings import Config
from zooaudit.core.errors import ZooauditError
from zooaudit.flows.server import Server, connected

Answer = TypeVar("Answer")


def call(
    flow: Flow[..., Any], answer: type[Answer], config: Config, parameters: Mapping[str, Any], server: Server | None
) -> Answer:
    """Runs the flow and returns its result, also for an incomplete run, which Prefect records as failed."""
    try:
        with connected(server):
            outcome: Any = flow(**parameters, return_state=True).result(raise_on_failure=False)
    except Exception as error:
        fail(config, prefect_failed(error, server), as_of=parameters.get("as_of"), mail=parameters.get("mail", False))
    if isinstance(outcome, answer):
        return outcome
    raise outcome if isinstance(outcome, BaseException) else ZooauditError("The run was cancelled in Prefect.")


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
