"""`zooaudit gate`."""

from pathlib import Path

import click

from zooaudit.cli import _options
from zooaudit.cli._output import say_json, shown_progress
from zooaudit.core.rows import SEVERITIES


@click.command("gate", short_help="Report what a change makes worse, before it lands.")
@click.argument("new", type=click.Path())
@click.option("--base", metavar="OLD", help="A folder, or a git revision; by default the warehouse.")
@click.option("--source", metavar="NAME", help="The source that NEW stands for, if there are several.")
@click.option(
    "--fail-on",
    type=click.Choice(SEVERITIES),
    default="warning",
    help="Exit 1 for a new finding this grave or graver; by default warning.",
)
@click.option("--format", "form", type=click.Choice(["text", "markdown", "json", "junit"]), default="text")
@_options.warehouse
def command(
    new: str, base: str | None, source: str | None, fail_on: str, form: str, config: str | None, warehouse: str | None
) -> int:
    """Report only what the folder NEW makes worse than its base. It stores and mails nothing. It exits 1 for a new
    finding, and 3 if it could not compare. An entry in NEW/zooaudit-allow.toml lets an intended change through.

    \b
    Examples:
      zooaudit gate models --base origin/main --format markdown
      zooaudit gate candidate --warehouse /srv/zooaudit/warehouse
    """
    from zooaudit.audit.gate import compare, render

    with shown_progress() as progress:
        verdict = compare.gate(compare.configured(config, warehouse), Path(new), base, source, fail_on, progress)
    if form == "json":
        say_json(render.data(verdict))
    else:
        click.echo({"text": render.text, "markdown": render.markdown, "junit": render.junit}[form](verdict), nl=False)
    return verdict.exit_status
