"""`zooaudit accept`."""

import click

from zooaudit.cli import _deciding, _options


@click.command("accept", short_help="Close an incident as intended; the new state is the baseline.")
@_deciding.incident
@_deciding.reason
@_options.warehouse
def command(incident_id: int, reason: str | None, config: str | None, warehouse: str | None) -> None:
    """Accept incident ID: its level or version becomes the baseline, and only a further change alerts.

    \b
    Examples:
      zooaudit accept 12 --reason "the larger input is intended"
    """
    _deciding.decide(config, warehouse, [incident_id], "accepted", reason)
