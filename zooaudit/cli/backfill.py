"""`zooaudit backfill`."""

import sys
import time
from collections.abc import Callable
from dataclasses import replace

import click

from zooaudit.cli import _options
from zooaudit.cli._output import is_terminal, say, say_json, shown_progress

LOG_EVERY_S = 10
MOST_INCIDENTS = 20


@click.command("backfill", short_help="Load a zoo's history: git commits, dated folders. Mails nothing.")
@click.argument("zoos", nargs=-1, type=click.Path(), metavar="[ZOO]...")
@_options.warehouse
@_options.dask
@_options.as_json
@_options.verbose
def command(zoos: tuple[str, ...], config: str | None, warehouse: str | None, dask: str | None, as_json: bool) -> int:
    """Load the history that the ZOO folders or URLs, or else the config's sources, already hold.

    A git source is replayed commit by commit; dated folders and versioned names get their times from the source's
    `patterns`. Nothing is mailed. After an interruption, run it again and it goes on.

    \b
    Examples:
      zooaudit backfill git+file:///srv/zoo.git
      zooaudit backfill --config zooaudit.toml
    """
    from zooaudit import api
    from zooaudit.cli import _summary
    from zooaudit.core.wording import counted

    with shown_progress() as progress:
        shown = progress if is_terminal(sys.stderr) else _logged(progress)
        done = api.backfill(*zoos, config=config, warehouse=warehouse, dask=dask, progress=shown)
    summary, incidents = done.summary, done.incidents
    if as_json:
        standing = [vars(each) for each in incidents]
        say_json({"status": summary.status, **vars(summary), "commits": done.commits, "incidents": standing})
        return 3 if summary.reasons else 0
    _summary.show(replace(summary, news=[]))
    if done.commits:
        say(f"  {'History':<11}{counted(done.commits, 'commit')} replayed")
    if incidents:
        say()
        say("Incidents that stand; no mail will tell of them:", "bold")
    for each in incidents[:MOST_INCIDENTS]:
        commit = f" (commit {each.commit[:10]})" if each.commit else ""
        say(f"  #{each.incident_id} {each.severity}: {each.title}{commit}", each.severity)
    if len(incidents) > MOST_INCIDENTS:
        say(f"  and {len(incidents) - MOST_INCIDENTS:,} more: `zooaudit incidents` lists all")
    return 3 if summary.reasons else 0


def _logged(progress: Callable[[str], None]) -> Callable[[str], None]:
    """A backfill can take hours, so a log gets a line now and then too."""
    due = 0.0

    def log(step: str) -> None:
        nonlocal due
        if not step.startswith("Loading"):
            progress(step)
        elif time.monotonic() >= due:
            say(step, err=True)
            due = time.monotonic() + LOG_EVERY_S

    return log
