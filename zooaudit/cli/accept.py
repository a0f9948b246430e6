"""`zooaudit accept`."""

import click

from zooaudit.cli import _deciding, _options


@click.command("accept", short_help="Close an incident as intended; the new state is the baseline.")
@_deciding.incidents
@_deciding.reason
@_options.warehouse
def command(ids: list[int], reason: str | None, config: str | None, warehouse: str | None) -> None:
    """Accept each incident ID: its level or version becomes the baseline, and only a further change alerts.

    \b
    Examples:
      zooaudit accept 12 --reason "the larger input is intended"
    """
    _deciding.decide(config, warehouse, ids, "accepted", reason)
