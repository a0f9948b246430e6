"""moto's S3 server on loopback, with a way to watch requests and to spoil answers."""

import logging
import os
import threading

import pytest
from werkzeug.serving import make_server

DUMMY_KEY, DUMMY_SECRET = "AKIADUMMYDUMMYDUMMY0", "dummy/secret+never+shown"


class Bucket:
    name = "models"

    def __init__(self):
        from moto.moto_server.werkzeug_app import create_backend_app
        from moto.s3.models import s3_backends

        self._app, self._backend = create_backend_app("s3"), s3_backends["123456789012"]["aws"]
        self._backend.reset()
        self._backend.create_bucket(self.name, "us-east-1")
        self.downloads = []
        self.spoil = lambda environ: None
        """May return (status, headers, body) to answer in moto's place."""

    def put(self, key, content, storage=None):
        data = content.encode() if isinstance(content, str) else content
        self._backend.put_object(self.name, key, data, storage=storage)

    def remove(self, key):
        self._backend.delete_object(self.name, key)

    def __call__(self, environ, start_response):
        if key := environ["PATH_INFO"].removeprefix(f"/{self.name}").removeprefix("/"):
            self.downloads.append(key)
        if answer := self.spoil(environ):
            start_response(*answer[:2])
            return [answer[2]]
        return self._app(environ, start_response)


@pytest.fixture
def bucket(monkeypatch):
    """The environment is set so that boto3 has nothing to look for anywhere else."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    served = Bucket()
    server = make_server("127.0.0.1", 0, served, threaded=True)
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.port}",
        "AWS_ACCESS_KEY_ID": DUMMY_KEY,
        "AWS_SECRET_ACCESS_KEY": DUMMY_SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_MAX_ATTEMPTS": "1",
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    served.stop = lambda: (server.shutdown(), server.server_close())
    yield served
    served.stop()
