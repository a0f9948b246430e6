"""`zooaudit run`."""

from datetime import datetime

import click

from zooaudit.cli import _options
from zooaudit.cli._output import say_json, shown_progress
from zooaudit.core.rows import SEVERITIES


@click.command("run", short_help="Audit a zoo: crawl, validate, land, check, publish, mail.")
@click.argument("zoos", nargs=-1, type=click.Path(), metavar="[ZOO]...")
@_options.warehouse
@click.option("--as-of", metavar="TIME", callback=_options.time, help="The time the run stands for; by default now.")
@click.option("--no-mail", is_flag=True, help="Send nothing; the news waits for the next run that mails.")
@click.option("--fail-on", type=click.Choice(SEVERITIES), help="Exit 1 if a finding this grave or graver stands.")
@click.option("--dry-run", is_flag=True, help="Show the files' formats, patterns, series and times, and store nothing.")
@_options.dask
@_options.as_json
@_options.verbose
def command(
    zoos: tuple[str, ...],
    config: str | None,
    warehouse: str | None,
    as_of: datetime | None,
    no_mail: bool,
    fail_on: str | None,
    dry_run: bool,
    dask: str | None,
    as_json: bool,
) -> int:
    """Audit the ZOO folders or URLs, or else the config's sources, as a Prefect flow.

    \b
    Examples:
      zooaudit run /srv/zoo
      zooaudit run --config zooaudit.toml --no-mail --fail-on error
    """
    from zooaudit import api
    from zooaudit.cli import _dry_run, _summary

    if dry_run:
        return _dry_run.show(zoos, config, warehouse, as_of, as_json)
    with shown_progress() as progress:
        summary = api.run(
            *zoos, config=config, warehouse=warehouse, as_of=as_of, mail=not no_mail, dask=dask, progress=progress
        )
    if as_json:
        say_json({"status": summary.status, **vars(summary)})
    else:
        _summary.show(summary)
    if summary.reasons:
        return 3
    return int(bool(fail_on and any(summary.findings[s] for s in SEVERITIES[: SEVERITIES.index(fail_on) + 1])))
