"""Where a zoo lives."""

from pathlib import Path

from zooaudit.config.settings import SourceConfig
from zooaudit.sources.base import Source
from zooaudit.sources.folder import Folder


def open_source(config: SourceConfig, warehouse: Path) -> Source:
    return Folder(config, warehouse)
