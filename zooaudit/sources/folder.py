"""A local folder. Links to folders are never followed, and links to files only inside the zoo."""

import errno
import os
import stat
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from zooaudit.config.settings import SourceConfig
from zooaudit.core.rows import Problem
from zooaudit.sources.base import VERSION_CONTROL, Entry, Source, SourceError, Unreachable

# A second write within one tick of the file system's clock would leave the stamp as it is.
FINE_TICK_NS, COARSE_TICK_NS = 20_000_000, 2_000_000_000


class Folder(Source):
    def __init__(self, config: SourceConfig, warehouse: Path | None = None) -> None:
        self.config = config
        self.root = Path(config.url).resolve()
        self.warehouse = str(warehouse.resolve()) if warehouse else None

    def list(self) -> Iterator[Entry]:
        folders = [""]
        while folders:
            folder = folders.pop()
            try:
                with os.scandir(self.root / folder) as listing:
                    children = [*listing]
            except OSError as error:
                if not folder:
                    raise SourceError(f"cannot list {self.config.url}: {error.strerror}") from None
                yield _refused(folder[:-1], "unreadable_folder", f"the folder cannot be listed: {error.strerror}")
                continue
            for child in children:
                path = folder + child.name
                if child.name in VERSION_CONTROL:
                    continue
                if not child.is_dir(follow_symlinks=False):
                    if self.config.takes(path) and (entry := self.entry(path, is_link=child.is_symlink())):
                        yield entry
                elif child.path != self.warehouse and self.config.takes_some_of(path):
                    folders.append(f"{path}/")

    def entry(self, path: str, *, is_link: bool = False) -> Entry | None:
        """None if there is no such file."""
        file = f"{self.root}/{path}"
        try:
            status = os.stat(file)  # noqa: PTH116  # Path would double the cost of a quiet night
        except OSError as error:
            if error.errno == errno.ENOENT:
                return _refused(path, "broken_link", "a link to nothing") if is_link else None
            if error.errno == errno.ELOOP:
                return _refused(path, "link_loop", "a link that leads back to itself")
            return _refused(path, "unreadable", f"it cannot be read: {error.strerror}")
        if is_link and not Path(file).resolve().is_relative_to(self.root):
            if stat.S_ISDIR(status.st_mode):
                return _refused(path, "link_out", "a link to a folder outside the zoo; add that as a source")
            if not self.config.follow_links:
                return _refused(path, "link_out", "a link out of the zoo, not followed unless `follow_links` is set")
        if stat.S_ISDIR(status.st_mode):
            return _refused(path, "folder_link", "a link to a folder, audited under its own path", skipped=True)
        if not stat.S_ISREG(status.st_mode):
            return _refused(path, "not_a_file", "a pipe, socket or device, not a file")
        shown = path if path.isascii() else _storable(path)
        return Entry(shown, status.st_size, _stamp(status), None if shown == path else path)

    def open(self, entry: Entry) -> BinaryIO:
        try:
            # Non-blocking, so that a pipe put in the file's place after the listing cannot hang the run.
            return os.fdopen(os.open(self.root / (entry.ref or entry.path), os.O_RDONLY | os.O_NONBLOCK), "rb")
        except FileNotFoundError:
            if not self.root.exists():
                raise Unreachable(f"{self.config.url} is not there on the machine that reads it") from None
            raise

    def as_opened(self, entry: Entry, raw: BinaryIO) -> Entry:
        status = os.fstat(raw.fileno())
        return entry._replace(size=status.st_size, stamp=_stamp(status))


def _stamp(status: os.stat_result) -> str | None:
    tick = FINE_TICK_NS if status.st_ctime_ns % 10**9 else COARSE_TICK_NS
    if abs(time.time_ns() - status.st_ctime_ns) < tick:
        return None
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _storable(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def _refused(path: str, code: str, message: str, *, skipped: bool = False) -> Entry:
    return Entry(_storable(path), 0, code, problem=Problem(code, message, severity="note" if skipped else "error"))
