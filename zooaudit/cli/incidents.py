"""`zooaudit incidents`."""

import click

from zooaudit.cli import _options
from zooaudit.cli._output import say, say_all, say_json


@click.command("incidents", short_help="List the incidents that stand.")
@click.option("--all", "everything", is_flag=True, help="Also list those that were accepted or resolved.")
@_options.warehouse
@_options.as_json
def command(everything: bool, config: str | None, warehouse: str | None, as_json: bool) -> None:
    """List the open, acknowledged and muted incidents, by severity and then size.

    \b
    Examples:
      zooaudit incidents
      zooaudit incidents --all --json
    """
    from zooaudit import api
    from zooaudit.alerts import gather
    from zooaudit.alerts.prose import plain
    from zooaudit.cli._terminal import table

    with api.connect(warehouse, config=config) as con:
        found = con.execute(
            """SELECT i FROM incidents i WHERE ? OR closed_at IS NULL
            ORDER BY closed_at DESC NULLS FIRST, list_position(?::INTEGER[], incident_id), incident_id DESC""",
            [everything, [incident.incident_id for incident in gather.incidents(con)]],
        ).fetchall()
    if as_json:
        say_json([incident for (incident,) in found])
        return
    if not found:
        say("No incidents." if everything else "No incident stands; --all lists past ones.")
        return
    rows = [
        {
            "id": i["incident_id"],
            "state": i["state"] + (f" until {i['quiet_until']:%Y-%m-%d}" if i["quiet_until"] else ""),
            "severity": i["severity"],
            "opened": f"{i['opened_at']:%Y-%m-%d}",
            "findings": i["findings"],
            "title": plain(i["title"]),
            "owners": ", ".join(i["owners"]),
        }
        for (i,) in found
    ]
    columns = [name for name in rows[0] if any(row[name] for row in rows)]
    say_all(table(columns, [[row[name] for name in columns] for row in rows], widest=100))
