"""`zooaudit mute`."""

from datetime import datetime

import click

from zooaudit.cli import _deciding, _options


@click.command("mute", short_help="Silence an incident until a date, even if it grows.")
@_deciding.incidents
@click.option("--until", metavar="DATE", required=True, callback=_options.time, help="When it ends, in UTC.")
@_deciding.reason
@_options.warehouse
def command(
    ids: list[int], until: datetime | None, reason: str | None, config: str | None, warehouse: str | None
) -> None:
    """Mute each incident ID, even if it grows. It is mailed again if it still stands on DATE, or gets a new fault.

    \b
    Examples:
      zooaudit mute 12 --until 2031-04-01 --reason "the board is out for repair"
    """
    if until is None:
        raise click.UsageError("--until needs a date, such as 2031-04-01.")
    _deciding.decide(config, warehouse, ids, "muted", reason, until)
