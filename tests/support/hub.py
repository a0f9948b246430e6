"""A stand-in for the Hugging Face Hub on loopback. It lists in pages, and serves large files behind a redirect."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

TOKEN = "hf_not_a_real_token"
COMMIT = "c" * 40
LARGE_BYTES = 100


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories, self.gated, self.downloads = {}, set(), []
        self.limited = {}
        """By a word in the address: the wait that each of the next such requests is told."""
        self.spoilt = set()

    def put(self, repository, files):
        as_bytes = {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}
        self.repositories.setdefault(repository, {}).update(as_bytes)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, address = self.server, urlsplit(self.path)
        query, words = parse_qs(address.query), unquote(address.path).strip("/").split("/")
        for word in words:
            if hub.limited.get(word):
                return self.answer(429, headers={"RateLimit": f'"api";r=0;t={hub.limited[word].pop()}'})
        if words == ["api", "models"]:
            return self.page([{"id": name} for name in hub.repositories if name.split("/")[0] in query["author"]])
        words = words[2:] if words[0] == "api" else words
        name, action, path = "/".join(words[:2]), "".join(words[2:3]), "/".join(words[4:])
        if name not in hub.repositories:
            return self.answer(404, headers={"X-Error-Code": "RepoNotFound"})
        if action == "revision" and words[3] != "main":
            return self.answer(404, headers={"X-Error-Code": "RevisionNotFound"})
        if action in ("", "revision"):
            return self.answer(200, {"id": name, "sha": COMMIT, "gated": name in hub.gated and "auto"})
        files = hub.repositories[name]
        if action == "tree":
            return self.page([{"type": "directory", "path": "d", "oid": "0"}, *map(_listed, files, files.values())])
        if name in hub.gated and self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self.answer(401, headers={"X-Error-Code": "GatedRepo"})
        if action == "auth-check":
            return self.answer(200)
        if action == "resolve" and len(files[path]) > LARGE_BYTES:
            return self.answer(302, headers={"Location": hub.url + address.path.replace("/resolve/", "/storage/")})
        hub.downloads.append(path)
        return self.answer(200, files[path][::-1] if path in hub.spoilt else files[path])

    def page(self, items):
        address, _, cursor = self.path.partition("&cursor=")
        end = int(cursor or 0) + 2
        link = {"Link": f'<{self.server.url}{address}&cursor={end}>; rel="next"'} if end < len(items) else {}
        self.answer(200, items[end - 2 : end], link)

    def answer(self, status, body=b"", headers=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _listed(path, data):
    listed = {"type": "file", "path": path, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
    large = {"oid": hashlib.sha256(data).hexdigest(), "size": len(data), "pointerSize": 130}
    return listed | ({"lfs": large} if len(data) > LARGE_BYTES else {})


@pytest.fixture
def hub(monkeypatch, tmp_path):
    from huggingface_hub import constants

    with StandIn() as server:
        # huggingface_hub reads its variables once, when it is imported.
        settings = {
            "ENDPOINT": server.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_TOKEN_PATH": str(tmp_path / "token"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_TELEMETRY": True,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        for name in ("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
