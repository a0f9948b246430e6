"""Where a zoo lives. boto3 is imported only for a source that needs it."""

from pathlib import Path

from zooaudit.config.settings import SourceConfig
from zooaudit.sources.base import Source
from zooaudit.sources.folder import Folder


def open_source(config: SourceConfig, warehouse: Path) -> Source:
    if config.url.startswith("s3://"):
        from zooaudit.sources.s3 import S3

        return S3(config, warehouse)
    if config.url.startswith("git+"):
        from zooaudit.sources.git import Git

        return Git(config, warehouse)
    return Folder(config, warehouse)
