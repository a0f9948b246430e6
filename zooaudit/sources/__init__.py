"""Where a zoo lives. boto3 and huggingface_hub are imported only for a source that needs them."""

from pathlib import Path

from zooaudit.config.settings import SourceConfig
from zooaudit.core.errors import UsageError
from zooaudit.sources.base import Source
from zooaudit.sources.folder import Folder


def open_source(config: SourceConfig, warehouse: Path) -> Source:
    if config.url.startswith("s3://"):
        from zooaudit.sources.s3 import S3

        return S3(config, warehouse)
    if config.url.startswith("git+"):
        from zooaudit.sources.git import Git

        return Git(config, warehouse)
    if config.url.startswith("hf://"):
        try:
            from zooaudit.sources.hub import Hub
        except ImportError:
            raise UsageError("An hf:// source needs the `hub` extra: `pip install 'zooaudit[hub]'`.") from None
        return Hub(config, warehouse)
    return Folder(config, warehouse)
