"""`git http-backend` behind a login, on loopback."""

import base64
import email
import os
import subprocess
import threading
from contextlib import contextmanager

from werkzeug import Request, Response
from werkzeug.serving import make_server

from support.git import ALONE

USER, PASSWORD = "ci", "hunter2/with a $pace"


@contextmanager
def serving(folder):
    """Serves the repositories in that folder at the server's `address`."""

    @Request.application
    def app(request):
        if request.headers.get("Authorization") != f"Basic {base64.b64encode(f'{USER}:{PASSWORD}'.encode()).decode()}":
            return Response(status=401, headers={"WWW-Authenticate": 'Basic realm="zoo"'})
        cgi = {name: request.environ.get(name, "") for name in ("PATH_INFO", "QUERY_STRING", "REQUEST_METHOD")}
        cgi |= {name: request.environ.get(name, "") for name in ("CONTENT_TYPE", "HTTP_CONTENT_ENCODING")}
        cgi |= {"GIT_PROJECT_ROOT": str(folder), "GIT_HTTP_EXPORT_ALL": "1", "PATH": os.environ["PATH"], **ALONE}
        done = subprocess.run(["git", "http-backend"], input=request.get_data(), env=cgi, capture_output=True)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = email.message_from_bytes(head)
        return Response(body, int(headers.get("Status", "200")[:3]), content_type=headers["Content-Type"])

    server = make_server("127.0.0.1", 0, app, threaded=True)
    server.address = f"127.0.0.1:{server.port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
