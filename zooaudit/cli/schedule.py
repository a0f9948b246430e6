"""`zooaudit schedule`."""

import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

import click

from zooaudit.cli import _options
from zooaudit.cli._output import say


@click.command("schedule", short_help="Serve the nightly Prefect deployment.")
@click.argument("zoos", nargs=-1, type=click.Path(), metavar="[ZOO]...")
@_options.warehouse
@click.option("--cron", metavar="EXPR", help="When runs are due; by default the config's, or `0 2 * * *`.")
@click.option("--timezone", metavar="ZONE", help="The zone of --cron; by default the config's, or UTC.")
@click.option("--port", type=click.IntRange(1, 65535), metavar="PORT", help="For its own server; by default any.")
@click.option("--name", default="nightly", help="The deployment's name; give each zoo on one server its own.")
@_options.verbose
def command(
    zoos: tuple[str, ...],
    config: str | None,
    warehouse: str | None,
    cron: str | None,
    timezone: str | None,
    port: int | None,
    name: str,
) -> None:
    """Audit the ZOO folders or URLs, or else the config's sources, on a schedule, until SIGTERM or Ctrl-C.

    With PREFECT_API_URL it uses that Prefect server; without, it runs one on 127.0.0.1.

    \b
    Examples:
      zooaudit schedule /srv/zoo
      zooaudit schedule --cron "30 1 * * 1-5" --timezone Europe/Berlin --port 4200
    """
    from zooaudit import api

    if not name or set(name) & set("/%&><"):
        raise click.BadParameter("it must not be empty or hold any of / % & > <.", param_hint="--name")
    is_quiet = os.environ.get("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL") == "CRITICAL"
    # Prefect's polling loop prints its tracebacks instead of logging them.
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere if is_quiet else sys.stdout):
        api.schedule(
            *zoos,
            config=config,
            warehouse=warehouse,
            cron=cron,
            timezone=timezone,
            name=name,
            port=port,
            progress=_tell,
        )


def _tell(line: str) -> None:
    say(line, err=True)
