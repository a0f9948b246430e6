"""Keeps the login in a URL out of a flow's parameters, which Prefect stores and shows.

The whole URL waits in an environment variable. A scheduled run is a child process, so it finds it there too.
"""

import json
import os

from zooaudit.config.loading import without_secrets

VARIABLE = "ZOOAUDIT_URLS_WITH_LOGINS"


def hide_login(url: str) -> str:
    """The URL without its user and password. `with_login` gives them back."""
    public = without_secrets(url)
    if public != url or public in _known():
        os.environ[VARIABLE] = json.dumps(_known() | {public: url})
    return public


def with_login(url: str) -> str:
    return _known().get(url, url)


def _known() -> dict[str, str]:
    return dict(json.loads(os.environ.get(VARIABLE, "{}")))
