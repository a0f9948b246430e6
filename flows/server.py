"""Our own Prefect servers, on loopback. Importing this does not import Prefect.

Whoever can use a Prefect server can make it run code as its owner, so each has a login with a random password.
"""

import atexit
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

from zooaudit.core.errors import UsageError, ZooauditError
from zooaudit.core.garbage import collect_seldom

HOST = "127.0.0.1"
STARTUP_S, SHUTDOWN_S = 300, 10
NO_PROFILE = {"PREFECT_PROFILES_PATH": os.devnull, "PREFECT_PROFILE": "ephemeral"}
"""A user's Prefect profile is for their other work. It may name a server, a database or storage that is not ours."""


class Server:
    """A server that is starting. `kind` is `full`, or `embedded` for the API alone; port 0 is any free one."""

    def __init__(self, kind: str, port: int, defaults: Mapping[str, str], output: IO[str] | int) -> None:
        self.login = os.environ.get("PREFECT_SERVER_API_AUTH_STRING") or f"zooaudit:{secrets.token_urlsafe(32)}"
        self.home = {**defaults, **os.environ}.get("PREFECT_HOME", "~/.prefect")
        with socket.create_server((HOST, port)) as listener:
            self.address = f"http://{HOST}:{listener.getsockname()[1]}"
            self.client_variables = {
                **NO_PROFILE,
                "PREFECT_API_URL": f"{self.address}/api",
                "PREFECT_API_AUTH_STRING": self.login,
            }
            own = {"PREFECT_UI_API_URL": "/api", "PREFECT_SERVER_API_AUTH_STRING": self.login}
            _bypass_proxies()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, kind, str(listener.fileno())],
                env={**defaults, **os.environ, **self.client_variables, **own},
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                pass_fds=[listener.fileno()],
                start_new_session=True,  # block Ctrl-C, so that an interrupted run can record its state
            )

    def is_running(self) -> bool:
        return self._process.poll() is None

    def comes_up(self) -> bool:
        import httpx

        deadline = time.monotonic() + STARTUP_S
        with httpx.Client(trust_env=False, timeout=2) as client:
            while self.is_running() and time.monotonic() < deadline:
                with suppress(httpx.TransportError):
                    if client.get(f"{self.address}/api/health").is_success:
                        return True
                time.sleep(0.1)
        return False

    def stop(self) -> None:
        try:
            if self.is_running():
                with suppress(subprocess.TimeoutExpired):
                    self._process.communicate(timeout=SHUTDOWN_S)
        finally:
            self._process.kill()
            self._process.wait()


@contextmanager
def local_server(home: Path, port: int) -> Iterator[Server]:
    """Starts a server with a scheduler and a UI. `home` holds its database, its log and the file `login`."""
    log = home / "server.log"
    # By default the server unpacks its UI into site-packages, which is not ours to write to.
    defaults = {"PREFECT_HOME": str(home), "PREFECT_UI_STATIC_DIRECTORY": str(home / "ui")}
    with log.open("w") as output:
        try:
            server = Server("full", port, defaults, output)
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise UsageError(f"Cannot listen on {HOST}:{port}: {cause}; choose another --port.") from None
    try:
        with tempfile.NamedTemporaryFile("w", dir=home, delete=False) as file:  # only its owner can read it
            file.write(f"{server.login}\n")
        Path(file.name).replace(home / "login")
        if not server.comes_up():
            raise ZooauditError(f"Prefect's server did not start; {log} says why.")
        yield server
    finally:
        server.stop()


def start_embedded() -> Server | None:
    """The server for a run; None if the user names one in PREFECT_API_URL, or the run is part of their own flow.

    Prefect's own embedded server has no login, and starts only after the seconds that importing Prefect takes.
    """
    context = sys.modules.get("prefect.context")
    is_subflow = context and (context.FlowRunContext.get() or context.TaskRunContext.get())
    if is_subflow or os.environ.get("PREFECT_API_URL"):
        return None
    if not _embedded().is_running():  # a program may call `zooaudit.run` for months
        _embedded.cache_clear()
    return _embedded()


@cache
def _embedded() -> Server:
    """It is stopped at exit, once Prefect has sent its last logs and events."""
    try:
        server = Server("embedded", 0, {}, subprocess.DEVNULL)
    except OSError as error:
        raise ZooauditError(f"Cannot start Prefect's server on {HOST}: {error.strerror}.") from None
    atexit.register(server.stop)
    return server


@contextmanager
def connected(server: Server | None) -> Iterator[None]:
    """Within it, Prefect uses that server and ignores the user's profile. With None, Prefect's own settings apply."""
    if server is None:
        yield
        return
    from prefect.context import get_settings_context
    from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

    if not server.comes_up():
        raise ZooauditError("its server did not start")
    from_profile = [each for each in get_settings_context().profile.settings if each.name not in os.environ]
    ours: dict[Any, str] = {PREFECT_API_URL: f"{server.address}/api", PREFECT_API_AUTH_STRING: server.login}
    with temporary_settings(ours, restore_defaults=from_profile):
        yield


def _bypass_proxies() -> None:
    """A proxy cannot reach our loopback address, and must not see the login."""
    hosts = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""  # both are in use
    if hosts != "*" and HOST not in hosts.split(","):
        hosts = f"{hosts},{HOST}".removeprefix(",")
    os.environ.update(no_proxy=hosts, NO_PROXY=hosts)


def _end_with_parent() -> None:
    """Our standard input closes when the parent asks us to stop, and also when it is killed."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(SHUTDOWN_S)
    os._exit(1)


def _serve(kind: str, descriptor: int) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    collect_seldom()
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=kind == "embedded", final=True)
    settings = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)
    uvicorn.Server(settings).run([socket.socket(fileno=descriptor)])


if __name__ == "__main__":
    _serve(sys.argv[1], int(sys.argv[2]))
