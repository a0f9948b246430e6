"""A real Prefect server on loopback, for as long as we need it. The embedded one never schedules anything."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from zooaudit.records.errors import UsageError, ZooauditError

HOST = "127.0.0.1"
STARTUP_S, SHUTDOWN_S = 300, 10


@contextmanager
def local_server(home: Path, port: int) -> Iterator[str]:
    """Gives the address of its UI. `home` holds its database and log; port 0 is any free one."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise UsageError(f"Cannot listen on {HOST}:{port}: {cause}; choose another --port.") from None
    address, log = f"http://{HOST}:{listener.getsockname()[1]}", home / "server.log"
    # By default the server unpacks its UI into site-packages, which is not ours to write to.
    usual = {"PREFECT_HOME": str(home), "PREFECT_UI_STATIC_DIRECTORY": str(home / "ui")}
    with listener, log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            env=usual | dict(os.environ) | {"PREFECT_UI_API_URL": "/api", "PREFECT_API_URL": f"{address}/api"},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            pass_fds=[listener.fileno()],
            start_new_session=True,  # Ctrl-C must not stop it before the runs have said how they ended
        )
    try:
        deadline = time.monotonic() + STARTUP_S
        while not _answers(address):
            if server.poll() is not None or time.monotonic() > deadline:
                raise ZooauditError(f"Prefect's server did not start; {log} says why.")
            time.sleep(0.2)
        yield address
    finally:
        try:
            with suppress(subprocess.TimeoutExpired):
                server.communicate(timeout=SHUTDOWN_S)
        finally:
            server.kill()
            server.wait()


def _answers(address: str) -> bool:
    try:
        return httpx.get(f"{address}/api/health", trust_env=False, timeout=2).is_success
    except httpx.TransportError:
        return False


def _end_with_parent() -> None:
    """Our standard input closes when the parent asks us to stop, and also when it is killed."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(SHUTDOWN_S)
    os._exit(1)


def _serve(descriptor: int) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    import uvicorn
    from prefect.server.api.server import create_app

    settings = uvicorn.Config(create_app(final=True), log_level="warning", timeout_graceful_shutdown=2)
    uvicorn.Server(settings).run([socket.socket(fileno=descriptor)])


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
