"""The demo's folder. Its label lists every file that the demo wrote, so that no other file is ever removed."""

import shutil
from pathlib import Path

from zooaudit.core.errors import UsageError

CONFIG, LABEL, PROPOSAL = "zooaudit.toml", "zoo/SIMULATED.txt", "proposal"
_NOTICE = """\
This zoo is simulated. Nothing was run or trained: every time and accuracy is invented.
`zooaudit demo` wrote these files, and will replace them:

"""


def clear(folder: Path) -> None:
    """Leaves an empty folder. Only an earlier demo, with nothing of the user's added to it, is ever removed."""
    try:
        if folder.exists() and any(folder.iterdir()):
            if stranger := _stranger(folder):
                raise UsageError(f"{folder} holds {stranger}, which is not the demo's; choose another with --dir.")
            for part in ("warehouse", PROPOSAL, "zoo"):
                if (folder / part).exists():
                    shutil.rmtree(folder / part)
            (folder / CONFIG).unlink(missing_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot write the demo to {folder}: {error.strerror}; choose another with --dir.") from None


def write(folder: Path, path: str, content: str | bytes) -> None:
    file, label = folder / path, folder / LABEL
    if not label.exists():
        label.parent.mkdir()
        label.write_text(_NOTICE)
    if not file.exists():
        with label.open("a") as listed:
            listed.write(f"{path}\n")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)


def _stranger(folder: Path) -> str | None:
    if not (folder / LABEL).is_file():
        return min(path.name for path in folder.iterdir())
    ours = {LABEL, *(folder / LABEL).read_text(encoding="utf-8", errors="replace").splitlines()}
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return min((str(path) for path in found if path.as_posix() not in ours and not _in_warehouse(path)), default=None)


def _in_warehouse(path: Path) -> bool:
    written_by_runs = ("state", "gen", "outbox", "zoo.duckdb", "report.html")
    return len(path.parts) > 1 and path.parts[0] == "warehouse" and path.parts[1] in written_by_runs
