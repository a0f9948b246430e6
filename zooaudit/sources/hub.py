"""One model on the Hugging Face Hub, or all models of an owner. huggingface_hub finds the token and the endpoint."""

import hashlib
import re
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeVar

import huggingface_hub as hub
from huggingface_hub import constants, errors
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]  # both are public

from zooaudit.config.settings import SourceConfig
from zooaudit.core.rows import Problem
from zooaudit.sources.base import Entry, Source, SourceError, Unreachable
from zooaudit.sources.cache import Cache

Answer = TypeVar("Answer")

ATTEMPTS = 3
LONGEST_WAIT_S = 300
"""The Hub counts requests in windows of five minutes."""
_URL = re.compile(r"hf://([\w.-]+)(?:/([\w.-]+))?/?", re.ASCII)
REPOSITORY_CAUSES = {
    errors.GatedRepoError: "the repository is gated; accept its terms on the Hub, and set HF_TOKEN to your token",
    errors.DisabledRepoError: "the Hub has disabled the repository",
    errors.RevisionNotFoundError: "the repository has no such `branch`",
    errors.RepositoryNotFoundError: "the repository is gone or misspelt, or is private and needs HF_TOKEN",
}


class Hub(Source):
    """The paths of an owner's files start with the model's name."""

    def __init__(self, config: SourceConfig, warehouse: Path) -> None:
        self.config = config
        self.cache = Cache(warehouse)

    def list(self) -> Iterator[Entry]:
        if not (url := _URL.fullmatch(self.config.url)):
            raise SourceError("its URL must be hf://owner or hf://owner/model; use `branch`, `include` and HF_TOKEN")
        owner, model = url.groups()
        try:
            yield from self._files(f"{owner}/{model}", "") if model else self._models_of(owner)
        except SourceError:
            raise
        except Exception as error:  # the kinds depend on the HTTP library that huggingface_hub uses
            raise SourceError(f"cannot list {self.config.url}: {_cause(error)}") from None

    def _models_of(self, owner: str) -> Iterator[Entry]:
        repositories = _patiently(lambda: [each.id for each in hub.HfApi().list_models(author=owner)])
        if not repositories:
            raise SourceError(f"{self.config.url} has no models: it is gone or misspelt, or they need HF_TOKEN")
        for repository in repositories:
            folder = repository.rpartition("/")[2]
            try:
                yield from self._files(repository, f"{folder}/") if self.config.takes_some_of(folder) else ()
            except tuple(REPOSITORY_CAUSES) as error:
                cause = _cause(error)
                yield Entry(folder, 0, cause, problem=Problem("unreadable_folder", cause, severity="error"))

    def _files(self, repository: str, folder: str) -> Iterator[Entry]:
        """All are of one commit, so that a push during the run changes nothing in it."""
        api = hub.HfApi()
        timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
        info = _patiently(partial(api.model_info, repository, revision=self.config.branch, timeout=timeout))
        if info.gated:  # anyone may list it, but its hashes are hidden and each download would fail
            _patiently(partial(api.auth_check, repository))
        for file in _patiently(lambda: [*api.list_repo_tree(repository, recursive=True, revision=info.sha)]):
            if isinstance(file, hub.RepoFile) and self.config.takes(folder + file.path):
                stamp = f"sha256:{file.lfs.sha256}" if file.lfs else f"blob:{file.blob_id}"
                url = hub.hf_hub_url(repository, file.path, revision=info.sha)
                yield Entry(folder + file.path, file.size, stamp, url)

    def open(self, entry: Entry) -> BinaryIO:
        return self.cache.open(f"hub {entry.stamp}", partial(self._fetch, entry))

    def _fetch(self, entry: Entry, sink: BinaryIO) -> None:
        try:
            sha256 = _patiently(partial(_download, str(entry.ref), sink))
        except Exception as error:
            if isinstance(error, OSError) and error.errno:  # our own disk
                raise
            if _status(error) in (401, 403, 404, 410) or (_status(error) is None and sink.tell()):
                raise OSError(_cause(error)) from None
            raise Unreachable(f"cannot download from {self.config.url}: {_cause(error)}") from None
        kind, _, listed = str(entry.stamp).partition(":")
        if sink.tell() != entry.size or (kind == "sha256" and sha256 != listed):
            raise OSError("what the Hub sent is not what it lists")


def _download(url: str, sink: BinaryIO) -> str:
    """Gives the SHA-256. It goes past huggingface_hub's own cache, which would keep every file."""
    sink.seek(0)
    sink.truncate()
    state, timeout = hashlib.sha256(), constants.HF_HUB_DOWNLOAD_TIMEOUT
    with hub.get_session().stream("GET", url, headers=build_hf_headers(), timeout=timeout) as response:
        hf_raise_for_status(response)
        for block in response.iter_bytes():
            state.update(block)
            sink.write(block)
    return state.hexdigest()


def _patiently(ask: Callable[[], Answer]) -> Answer:
    """Tries again after a failure that may pass, and waits for the end of a rate limit."""
    for attempt in range(ATTEMPTS - 1):
        try:
            return ask()
        except Exception as error:
            status, wait_s = _status(error), _stated_wait_s(error)
            if (status is not None and status < 500 and status != 429) or (wait_s or 0) > LONGEST_WAIT_S:
                raise
            time.sleep(attempt if wait_s is None else wait_s + attempt)
    return ask()


def _status(error: Exception) -> int | None:
    return error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None


def _stated_wait_s(error: Exception) -> int | None:
    if not isinstance(error, errors.HfHubHTTPError) or _status(error) != 429:
        return None
    headers = error.response.headers
    stated = re.search(r"\bt=(\d+)", headers.get("RateLimit", "")) or re.match(r"(\d+)", headers.get("Retry-After", ""))
    return int(stated[1]) if stated else None


def _cause(error: Exception) -> str:
    """Never the error's own text, which can quote a signed address or a proxy's password."""
    status = _status(error)
    if cause := next((text for kind, text in REPOSITORY_CAUSES.items() if isinstance(error, kind)), None):
        return cause
    if status == 429:
        wait = f" for {seconds} s more" if (seconds := _stated_wait_s(error)) else ""
        return f"the Hub's rate limit is reached{wait}; it is higher with HF_TOKEN"
    if status in (401, 403):
        return f"the Hub refuses access ({status}); check HF_TOKEN"
    if status:
        return f"the Hub answered {status}"
    if isinstance(error, errors.OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set"
    return f"the Hub gave no usable answer ({type(error).__name__}); check the network and HF_ENDPOINT"
