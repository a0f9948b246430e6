"""`zooaudit changes`."""

import click

from zooaudit.cli import _options
from zooaudit.cli._output import say_json


@click.command("changes", short_help="Tell all that changed between two releases or dates.")
@click.option("--since", required=True, metavar="RELEASE|DATE", help="A release, a time, or the start of a day in UTC.")
@click.option("--until", metavar="RELEASE|DATE", help="A release, a time, or the end of a day; by default now.")
@click.option("--format", "form", type=click.Choice(["text", "markdown", "json"]), default="text")
@_options.warehouse
def command(since: str, until: str | None, form: str, config: str | None, warehouse: str | None) -> None:
    """Tell, by model, all that differs: models, licences, results and incidents. If --until is a release, it ends in
    a sheet to sign.

    \b
    Examples:
      zooaudit changes --since v1.1 --until v1.2 --format markdown
      zooaudit changes --since 2031-03-01
    """
    from zooaudit import api
    from zooaudit.alerts.document import as_markdown, as_text
    from zooaudit.audit.releases.render import blocks

    found = api.changes(since, until, config=config, warehouse=warehouse)
    if form == "json":
        say_json(found)
    else:
        click.echo((as_markdown if form == "markdown" else as_text)([*blocks(found)]), nl=False)
