"""Serves the nightly deployment: on the Prefect server that is configured, or else on one of our own."""

import asyncio
import os
import signal
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from prefect import Flow, State
from prefect.client.schemas.objects import FlowRun
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from zooaudit.audit.failures import is_reported, reported
from zooaudit.audit.run import fail
from zooaudit.config.cron import next_due
from zooaudit.config.settings import Config
from zooaudit.core.errors import UsageError, ZooauditError
from zooaudit.core.progress import Progress
from zooaudit.core.times import now
from zooaudit.flows.calling import prefect_failed
from zooaudit.flows.nightly import nightly
from zooaudit.flows.server import Server, connected, local_server
from zooaudit.store.faults import explained


def serve(config: Config, parameters: Mapping[str, Any], name: str, port: int | None, progress: Progress) -> None:
    """Serves until SIGTERM or Ctrl-C. `config.schedule` has the cron and its zone; `parameters` go to the flow."""
    cron, zone = config.schedule["cron"], config.schedule["timezone"]
    try:
        schedule = Cron(cron, timezone=zone)
    except ValueError as error:
        raise UsageError(f"Prefect refuses the schedule `{cron}` in {zone}: {error}.") from None
    with _server(config, port, progress) as server, _runner(name) as runner:
        try:
            runner.add_flow(
                _watched(config, progress),
                name=name,
                schedule=schedule,
                parameters=dict(parameters),
                entrypoint_type=EntrypointType.MODULE_PATH,  # an installed flow has no path below the working folder
            )
        except Exception as error:
            raise prefect_failed(error, server) from error
        due = next_due(config.schedule, now())
        progress(f"Serving zooaudit/{name} at `{cron}` {zone}; the next run is due at {due:%Y-%m-%d %H:%M} UTC.")
        # If the server goes away, no later run takes place that could report it. So it is mailed from here.
        with reported(config, mail=True), _stopped_by_ctrl_c():
            try:
                asyncio.run(runner.start())
            except Exception as error:
                if not runner.stopping:
                    cause = "Its Prefect server stopped answering." if server else prefect_failed(error, None)
                    raise ZooauditError(f"The schedule has ended. {cause}") from error


@contextmanager
def _server(config: Config, port: int | None, progress: Progress) -> Iterator[Server | None]:
    if os.environ.get("PREFECT_API_URL"):
        if port:
            raise UsageError("--port is for a server of zooaudit's own; leave it out, or unset PREFECT_API_URL.")
        yield None
        return
    progress("Starting a Prefect server…")
    home = config.warehouse / "state" / "prefect"
    with explained(config.warehouse):
        home.mkdir(parents=True, exist_ok=True)
        home.chmod(0o700)
    with local_server(home, port or 0) as server, connected(server):
        before = dict(os.environ)
        os.environ.update(server.client_variables)  # each run is a new process, which reads its settings from here
        progress(f"Prefect's UI is at {server.address}; the password is in {home / 'login'}")
        try:
            yield server
        finally:
            for name in server.client_variables:
                del os.environ[name]
            os.environ.update(before)


@contextmanager
def _runner(name: str) -> Iterator[Runner]:
    """A runner with its own folder. Prefect's default, /tmp/runner_storage, is writable only for its first user."""
    with tempfile.TemporaryDirectory(prefix="zooaudit-") as folder:
        usual, tempfile.tempdir = tempfile.tempdir, folder
        try:
            runner = Runner(name=name, limit=1)
        finally:
            tempfile.tempdir = usual
        yield runner


def _watched(config: Config, progress: Progress) -> Flow[..., Any]:
    """The flow, with hooks that tell how each run ended, and report what the run itself could not."""
    serving = os.getpid()

    def told(flow: Any, flow_run: FlowRun, state: State[Any]) -> None:
        if os.getpid() != serving:  # the run's process now only sends its last logs, where Ctrl-C prints a traceback
            with suppress(ValueError):
                signal.signal(signal.SIGINT, signal.SIG_IGN)
        progress(f"{now():%Y-%m-%d %H:%M} {state.name}: {state.message or flow_run.name}")

    def failed(flow: Any, flow_run: FlowRun, state: State[Any]) -> None:
        error = state.result(raise_on_failure=False)
        if isinstance(error, Exception) and not is_reported(error):  # the new config is invalid, so use the old one
            _fail_quietly(config, str(error))

    def crashed(flow: Any, flow_run: FlowRun, state: State[Any]) -> None:
        if os.getpid() == serving:  # in the run's own process, it was stopped on purpose
            _fail_quietly(config, f"The run's process died: {state.message}")

    hooks: dict[str, Any] = {"on_completion": [told], "on_failure": [failed, told], "on_crashed": [crashed, told]}
    return nightly.with_options(**hooks)


def _fail_quietly(config: Config, reason: str) -> None:
    with suppress(ZooauditError):
        fail(config, ZooauditError(reason), mail=True)


@contextmanager
def _stopped_by_ctrl_c() -> Iterator[None]:
    """Treats Ctrl-C like SIGTERM, on which the runner cancels the current run and pauses the schedule."""
    before = signal.signal(signal.SIGINT, lambda *_: signal.raise_signal(signal.SIGTERM))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
