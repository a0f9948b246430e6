"""A prefix in S3-compatible storage. Endpoint, region and credentials are found the way every AWS tool finds them."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path
from typing import Any, BinaryIO

import boto3
from botocore import exceptions as aws
from botocore.config import Config as ClientConfig

from zooaudit.config.settings import SourceConfig
from zooaudit.core.limits import MIB
from zooaudit.sources.base import VERSION_CONTROL, Archived, Entry, Replaced, Source, SourceError, Unreachable
from zooaudit.sources.cache import Cache

DOWNLOAD_ATTEMPTS = 3
"""botocore retries a request, but not a body that breaks off."""
ARCHIVE_CLASSES = ("GLACIER", "DEEP_ARCHIVE")
BROKEN_OFF = (aws.ResponseStreamingError, aws.IncompleteReadError, aws.ReadTimeoutError)
FAILURES = (aws.BotoCoreError, aws.ClientError, ValueError)
CAUSES: tuple[tuple[Any, str], ...] = (
    (
        (aws.NoCredentialsError, aws.PartialCredentialsError),
        "there are no AWS credentials; set AWS_PROFILE or the keys",
    ),
    (aws.ProfileNotFound, "the profile that AWS_PROFILE names does not exist"),
    (aws.SSLError, "the server's certificate is not trusted; AWS_CA_BUNDLE names one that is"),
    (aws.ConnectionError, "the server does not answer; check the network and AWS_ENDPOINT_URL"),
    (aws.ParamValidationError, "the bucket's name is not valid"),
    ((*BROKEN_OFF, aws.ConnectionClosedError), "the connection broke off"),
    (ValueError, "AWS_ENDPOINT_URL or another AWS setting is not valid"),
)


class S3(Source):
    def __init__(self, config: SourceConfig, warehouse: Path) -> None:
        self.config = config
        self.bucket, _, prefix = config.url.removeprefix("s3://").partition("/")
        self.prefix = f"{prefix.rstrip('/')}/" if prefix else ""  # with the slash, `zoo` leaves `zoo-old` alone
        self.cache = Cache(warehouse)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_client"}

    @cached_property
    def _client(self) -> Any:
        retries = {"mode": os.environ.get("AWS_RETRY_MODE", "standard")}
        return boto3.Session().client("s3", config=ClientConfig(retries=retries, connect_timeout=15))

    def list(self) -> Iterator[Entry]:
        if ":" in self.bucket or "@" in self.bucket:
            raise SourceError("an s3:// URL takes no credentials or port; use AWS_PROFILE and AWS_ENDPOINT_URL")
        is_whole = False
        try:
            for page in self._client.get_paginator("list_objects_v2").paginate(Bucket=self.bucket, Prefix=self.prefix):
                is_whole = page.get("IsTruncated") is False
                for found in page.get("Contents", ()):
                    path, size, etag = found["Key"].removeprefix(self.prefix), found["Size"], found.get("ETag")
                    is_marker = not path or path.endswith(("/", "_$folder$"))
                    if not is_marker and self.config.takes(path) and VERSION_CONTROL.isdisjoint(path.split("/")):
                        # A move to the archive counts as a change, so the run finds out that it cannot be read.
                        mark = ":archived" if found.get("StorageClass") in ARCHIVE_CLASSES else ""
                        yield Entry(path, size, f"{etag}:{size}{mark}" if etag else None, etag)
        except Exception as error:  # a page that is cut short raises whatever the XML parser does
            raise SourceError(f"cannot list {self.config.url}: {_cause(error)}") from None
        if not is_whole:
            raise SourceError(f"cannot list {self.config.url}: the listing stopped before its last page")

    def open(self, entry: Entry) -> BinaryIO:
        return self.cache.open(f"{self.bucket}/{self.prefix}{entry.path} {entry.stamp}", partial(self._fetch, entry))

    def _fetch(self, entry: Entry, sink: BinaryIO) -> None:
        for attempts_left in reversed(range(DOWNLOAD_ATTEMPTS)):
            sink.seek(0)
            sink.truncate()
            try:
                self._download(entry, sink)
                return
            except (aws.ConnectionError, aws.NoCredentialsError) as error:
                raise Unreachable(f"cannot download from {self.config.url}: {_cause(error)}") from None
            except FAILURES as error:
                if _code(error) in ("PreconditionFailed", "NoSuchKey"):
                    raise Replaced from None
                # Only the server knows: a GLACIER object may have been restored, and other classes have archive tiers.
                if _code(error) == "InvalidObjectState":
                    raise Archived("it is archived") from None
                if not (attempts_left and isinstance(error, BROKEN_OFF)):
                    raise OSError(_cause(error)) from None

    def _download(self, entry: Entry, sink: BinaryIO) -> None:
        condition = {"IfMatch": entry.ref} if entry.ref else {}
        answer = self._client.get_object(Bucket=self.bucket, Key=self.prefix + entry.path, **condition)
        with closing(answer["Body"]) as body:
            # Some servers ignore If-Match.
            if entry.ref and answer.get("ETag", entry.ref).strip('"') != entry.ref.strip('"'):
                raise Replaced
            shutil.copyfileobj(body, sink, MIB)
        if sink.tell() != entry.size:
            raise Replaced


def _code(error: Exception) -> str | None:
    return error.response.get("Error", {}).get("Code") if isinstance(error, aws.ClientError) else None


def _cause(error: Exception) -> str:
    """Never the error's own text, which can quote a key, a signature or a proxy's password."""
    if code := _code(error):
        return f"the server answered {code}"
    return next((text for kinds, text in CAUSES if isinstance(error, kinds)), f"it failed with {type(error).__name__}")
