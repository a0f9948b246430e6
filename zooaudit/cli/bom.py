"""`zooaudit bom`."""

import click

from zooaudit.cli import _options
from zooaudit.cli._output import say_json


@click.command("bom", short_help="Write the models as a CycloneDX bill of materials.")
@click.option("--release", metavar="NAME", help="The models of this release; by default those of the last run.")
@_options.warehouse
def command(release: str | None, config: str | None, warehouse: str | None) -> None:
    """Write each model file with its hash, licence and measured results, as CycloneDX 1.6 in JSON.

    \b
    Examples:
      zooaudit bom --release v1.2
    """
    from zooaudit import api

    say_json(api.bom(release, config=config, warehouse=warehouse))
