"""`zooaudit ack`."""

from datetime import timedelta

import click

from zooaudit.cli import _deciding, _options


@click.command("ack", short_help="Say that someone is on an incident; it is quiet until it worsens.")
@_deciding.incidents
@click.option("--days", type=click.IntRange(1, 3650), default=7, metavar="N", help="How long it holds; by default 7.")
@_deciding.reason
@_options.warehouse
def command(ids: list[int], days: int, reason: str | None, config: str | None, warehouse: str | None) -> None:
    """Acknowledge each incident ID. It is mailed again if it worsens, or still stands when the days are over.

    \b
    Examples:
      zooaudit ack 12 14 15
      zooaudit ack 12 --days 14 --reason "bisecting the runtime"
    """
    _deciding.decide(config, warehouse, ids, "acknowledged", reason, timedelta(days=days))
