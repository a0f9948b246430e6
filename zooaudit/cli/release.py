"""`zooaudit release`."""

import click

from zooaudit.cli import _options
from zooaudit.cli._output import say, say_all, shown_progress

MOST_LINES = 20


@click.command("release", short_help="Give the last run a name, if nothing stands against it.")
@click.argument("name")
@click.option("--force", is_flag=True, help="Release all the same; who did that, and what stood, is recorded.")
@_options.warehouse
def command(name: str, force: bool, config: str | None, warehouse: str | None) -> int:
    """Name the last run NAME, for `changes` and `bom`. It exits 1 and records nothing while an error or a broken
    budget stands, or if that run was incomplete.

    \b
    Examples:
      zooaudit release v1.2
    """
    from zooaudit import api
    from zooaudit.audit.releases.naming import Refused

    try:
        with shown_progress() as progress:
            done = api.release(name, force=force, config=config, warehouse=warehouse, progress=progress)
    except Refused as refusal:
        say(f"{name} is not released, because of this:", "error")
        _list(refusal.stood)
        say("Mend it and run again, or accept its incident. With --force, the release records what stood.")
        return 1
    say(f"Released run {done['run_id']} as {name}{', forced in spite of this:' if done['forced'] else '.'}", "bold")
    _list(done["stood"])
    return 0


def _list(lines: list[str]) -> None:
    say_all(f"  {line}" for line in lines[:MOST_LINES])
    if rest := len(lines[MOST_LINES:]):
        say(f"  and {rest:,} more")
