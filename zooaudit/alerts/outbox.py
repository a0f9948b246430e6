"""Messages as files. Each is in exactly one folder, and moves between them by rename.

outbox/*.eml       written with no server configured; never sent
outbox/pending/    waiting for the server: mail as .eml, chat as .json
outbox/sent/       taken by the server; the newest are kept
outbox/refused/    refused for good; moving one back to pending/ sends it again
"""

from pathlib import Path

from zooaudit.store.disk import sync

KEEP_SENT = 200


class Outbox:
    def __init__(self, warehouse: Path) -> None:
        self.folder = warehouse / "outbox"

    def put(self, message: bytes, stamp: str, name: str, *, to_send: bool) -> Path:
        """Durably, and whole or not at all. It replaces a message of the same name, which a killed run left."""
        folder = self.folder / "pending" if to_send else self.folder
        folder.mkdir(parents=True, exist_ok=True)
        file = next(folder.glob(f"*-{name}"), folder / f"{stamp}-{name}")
        draft = folder / f".{name}.draft"
        try:
            draft.write_bytes(message)
            sync(draft)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
        sync(folder, self.folder, self.folder.parent)
        return file

    def pending(self, suffix: str = "") -> list[Path]:
        """Oldest first."""
        return sorted((self.folder / "pending").glob(f"[!.]*{suffix}"))

    def mark_sent(self, file: Path) -> None:
        for old in sorted(self._move(file, "sent").parent.glob(f"*{file.suffix}"))[:-KEEP_SENT]:
            old.unlink()

    def mark_refused(self, file: Path) -> Path:
        return self._move(file, "refused")

    def _move(self, file: Path, name: str) -> Path:
        (self.folder / name).mkdir(exist_ok=True)
        moved = file.replace(self.folder / name / file.name)
        sync(moved.parent, file.parent)
        return moved
