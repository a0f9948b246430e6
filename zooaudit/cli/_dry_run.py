"""`zooaudit run --dry-run`."""

from datetime import datetime

from zooaudit.cli._output import complain, say, say_all, say_json, shown_progress
from zooaudit.cli._terminal import table
from zooaudit.config.loading import load


def show(
    zoos: tuple[str, ...], config: str | None, warehouse: str | None, as_of: datetime | None, as_json: bool
) -> int:
    from zooaudit.audit.dry_run import dry_run

    with shown_progress() as progress:
        found = dry_run(load(config, zoos, warehouse), as_of, progress)
    if as_json:
        say_json(found._asdict())
    else:
        rows = [
            (f["path"], f["format"] or "", f["status"], f["rule"] or "", f["series"] or "", f["time"] or "")
            for f in found.files
        ]
        say_all(table(("path", "format", "status", "rule", "series", "time"), rows))
        for remark in found.remarks:
            say(remark, "warning")
    for trouble in found.troubles:
        complain(trouble)
    return 3 if found.troubles else 0
