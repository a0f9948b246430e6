"""Calls the nightly flow from Python, and answers for what goes wrong in Prefect itself."""

import signal
import threading
from collections.abc import Mapping
from contextlib import suppress
from contextvars import copy_context
from typing import Any

from prefect import get_client
from prefect.settings import get_current_settings

from zooaudit.config.loading import without_secrets
from zooaudit.config.settings import Config
from zooaudit.flows.nightly import nightly
from zooaudit.records.errors import ZooauditError
from zooaudit.records.summary import Backfilled, Summary
from zooaudit.stages.audit import fail


def call(config: Config, parameters: Mapping[str, Any]) -> Summary:
    """An incomplete run is a failure to Prefect, and a summary to our caller."""
    try:
        _start_embedded_server()
        outcome: Any = nightly(**parameters, return_state=True).result(raise_on_failure=False)
    except Exception as error:
        fail(config, prefect_failed(error), as_of=parameters["as_of"], mail=parameters["mail"])
    if isinstance(outcome, Summary):
        return outcome
    raise outcome if isinstance(outcome, BaseException) else ZooauditError("The run was cancelled in Prefect.")


def call_backfill(parameters: Mapping[str, Any]) -> Backfilled:
    from zooaudit.flows.backfill import backfill

    try:
        _start_embedded_server()
        outcome: Any = backfill(**parameters, return_state=True).result(raise_on_failure=False)
    except Exception as error:
        raise prefect_failed(error) from None
    if isinstance(outcome, Backfilled):
        return outcome
    raise outcome if isinstance(outcome, BaseException) else ZooauditError("The backfill was cancelled in Prefect.")


def _start_embedded_server() -> None:
    """Deaf to Ctrl-C, which reaches the whole process group: the run would go on trying to tell it how it ended."""

    def start() -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # the server inherits this thread's mask
        with suppress(Exception):  # the flow meets it again
            get_client(sync_client=True)

    if not get_current_settings().api.url:
        starter = threading.Thread(target=copy_context().run, args=(start,), daemon=True)
        starter.start()
        starter.join()


def prefect_failed(error: BaseException) -> ZooauditError:
    while inner := error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__:
        error = inner
    cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
    settings = get_current_settings()
    if url := settings.api.url:
        sentence = f"Prefect's server at {url} cannot be used ({cause}); start it, or unset PREFECT_API_URL."
    else:
        sentence = f"Prefect cannot run on {settings.home} ({cause}); set PREFECT_HOME to a new, writable folder."
    return ZooauditError(without_secrets(sentence))
