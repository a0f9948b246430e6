"""One real Prefect server on loopback, shared by the few tests that run the flow."""

import os
import socket
import subprocess
import sys
import time
from typing import NamedTuple

import httpx
import pytest

UVICORN = "import uvicorn, zooaudit.core.garbage as garbage; garbage.collect_seldom(); uvicorn.main()"


class PrefectServer(NamedTuple):
    url: str
    env: dict[str, str]
    """The whole environment for a subprocess that is to use this server."""
    login: tuple[str, str] | None = None

    def post(self, path, **body):
        """Asks the server's REST API: `post("flow_runs/filter", limit=1)`."""
        answer = httpx.post(f"{self.url}/{path}", json=body, auth=self.login, trust_env=False, timeout=30)
        return answer.raise_for_status().json()

    def zooaudit(self, *arguments, **options):
        """Runs the command to its end, as a user would."""
        options = {"env": self.env, "capture_output": True, "text": True, "timeout": 180} | options
        return subprocess.run(command(*arguments), **options)


def command(*arguments):
    return [sys.executable, "-P", "-c", "from zooaudit.cli import main; main()", *map(str, arguments)]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def environment(home):
    """Ours, without the developer's own Prefect settings."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    return kept | {
        "PREFECT_HOME": str(home),
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "DO_NOT_TRACK": "1",
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }


@pytest.fixture(scope="session")
def prefect_server(tmp_path_factory):
    home, port = tmp_path_factory.mktemp("prefect"), free_port()
    url = f"http://127.0.0.1:{port}/api"
    env = environment(home) | {"PREFECT_API_URL": url}
    own = {"PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "1", "PREFECT_SERVER_UI_ENABLED": "false"}
    serve = ["--factory", "prefect.server.api.server:create_app", "--host", "127.0.0.1", "--port", str(port)]
    with (home / "server.log").open("w") as log:
        server = subprocess.Popen([sys.executable, "-P", "-c", UVICORN, *serve], env=env | own, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 400
        while not _answers(url):
            assert server.poll() is None and time.monotonic() < deadline, (home / "server.log").read_text()
            time.sleep(0.2)
        yield PrefectServer(url, env)
    finally:
        server.kill()
        server.wait()


def _answers(url):
    try:
        return httpx.get(f"{url}/health", trust_env=False).is_success
    except httpx.TransportError:
        return False
