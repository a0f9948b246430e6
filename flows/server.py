"""Prefect servers on loopback, for as long as we need them. Importing this does not import Prefect."""

import atexit
import importlib
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import IO

from zooaudit.records.errors import UsageError, ZooauditError

HOST = "127.0.0.1"
STARTUP_S, SHUTDOWN_S = 300, 10


class Server:
    """A server that is starting. `kind` is `full`, or `embedded` for the API alone; port 0 is any free one."""

    def __init__(self, kind: str, port: int, usual: Mapping[str, str], output: IO[str] | int) -> None:
        with socket.create_server((HOST, port)) as listener:
            self.address = f"http://{HOST}:{listener.getsockname()[1]}"
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, kind, str(listener.fileno())],
                env={**usual, **os.environ, "PREFECT_UI_API_URL": "/api", "PREFECT_API_URL": f"{self.address}/api"},
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                pass_fds=[listener.fileno()],
                start_new_session=True,  # Ctrl-C must not stop it before the runs have said how they ended
            )

    def comes_up(self) -> bool:
        import httpx

        deadline = time.monotonic() + STARTUP_S
        with httpx.Client(trust_env=False, timeout=2) as client:
            while self._process.poll() is None and time.monotonic() < deadline:
                with suppress(httpx.TransportError):
                    if client.get(f"{self.address}/api/health").is_success:
                        return True
                time.sleep(0.1)
        return False

    def stop(self) -> None:
        try:
            if self._process.poll() is None:
                with suppress(subprocess.TimeoutExpired):
                    self._process.communicate(timeout=SHUTDOWN_S)
        finally:
            self._process.kill()
            self._process.wait()


@contextmanager
def local_server(home: Path, port: int) -> Iterator[str]:
    """One that schedules, unlike the embedded one. Gives its UI's address. `home` has its database and log."""
    log = home / "server.log"
    # By default the server unpacks its UI into site-packages, which is not ours to write to.
    usual = {"PREFECT_HOME": str(home), "PREFECT_UI_STATIC_DIRECTORY": str(home / "ui")}
    with log.open("w") as output:
        try:
            server = Server("full", port, usual, output)
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise UsageError(f"Cannot listen on {HOST}:{port}: {cause}; choose another --port.") from None
    try:
        if not server.comes_up():
            raise ZooauditError(f"Prefect's server did not start; {log} says why.")
        yield server.address
    finally:
        server.stop()


@cache
def start_embedded() -> Server | None:
    """Prefect would start its embedded server only after importing its client and then the server's code too, seconds
    that this overlaps. It is stopped at exit, once Prefect has flushed its logs and events."""
    if "prefect" in sys.modules or os.environ.get("PREFECT_API_URL"):
        return None
    with suppress(OSError):
        server = Server("embedded", 0, {}, subprocess.DEVNULL)
        atexit.register(server.stop)
        return server
    return None


@contextmanager
def embedded_unless_configured() -> Iterator[None]:
    """If that server is not needed or does not come up, Prefect's own settings and its own errors apply."""
    server = start_embedded()
    from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

    importlib.import_module("zooaudit.flows.calling")  # while the server starts
    if server and get_current_settings().api.url:  # from a profile
        server.stop()
    url = f"{server.address}/api" if server and server.comes_up() else None
    with temporary_settings({PREFECT_API_URL: url}) if url else nullcontext():
        yield


def _end_with_parent() -> None:
    """Our standard input closes when the parent asks us to stop, and also when it is killed."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(SHUTDOWN_S)
    os._exit(1)


def _serve(kind: str, descriptor: int) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=kind == "embedded", final=True)
    settings = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)
    uvicorn.Server(settings).run([socket.socket(fileno=descriptor)])


if __name__ == "__main__":
    _serve(sys.argv[1], int(sys.argv[2]))
