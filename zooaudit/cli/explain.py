"""`zooaudit explain`."""

import click

from zooaudit.cli import _deciding, _options
from zooaudit.cli._output import say, say_all, say_json


@click.command("explain", short_help="Tell one incident in full, with its history.")
@_deciding.incident
@_options.warehouse
@_options.as_json
def command(incident_id: int, config: str | None, warehouse: str | None, as_json: bool) -> None:
    """Show what the mail says about incident ID, with every finding, and what has happened to it.

    \b
    Examples:
      zooaudit explain 12
      zooaudit explain 12 --json
    """
    from dataclasses import asdict

    from zooaudit.alerts import gather
    from zooaudit.alerts.channels.mail.message import explanation
    from zooaudit.config.loading import load
    from zooaudit.store.warehouse import reading

    settings = load(config, (), warehouse)
    with reading(settings.warehouse) as con:
        incident = gather.incident(con, incident_id)
        row, events = con.execute(
            """SELECT i, (SELECT list(e ORDER BY event_id) FROM incident_events e WHERE incident_id = $id)
            FROM incidents i WHERE incident_id = $id""",
            {"id": incident_id},
        ).fetchall()[0]
    if as_json:
        say_json({**row, "checks": [asdict(group) for group in incident.groups], "events": events})
        return
    heading, *lines = explanation(incident, gather.options(settings), gather.report_link(settings)).splitlines()
    say(heading, "bold")
    say_all([*lines, "", "History (UTC)"])
    for event in events:
        who = f" in run {event['run_id']}" if event["run_id"] else f" by {event['actor']}" if event["actor"] else ""
        why = f": {event['reason']}" if event["reason"] else ""
        say(f"  {event['happened_at']:%Y-%m-%d %H:%M}  {event['event']}{who}{why}")
    if incident.quiet_until:
        say(f"  {incident.quiet_until:%Y-%m-%d %H:%M}  due again, if it still stands")
