"""`zooaudit report`."""

from pathlib import Path

import click

from zooaudit.cli import _options
from zooaudit.cli._output import say, say_json
from zooaudit.core.errors import UsageError


@click.command("report", short_help="Write the HTML report from the published warehouse.")
@_options.warehouse
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Where to write it; by default WAREHOUSE/report.html.",
)
@_options.as_json
def command(config: str | None, warehouse: str | None, output: Path | None, as_json: bool) -> None:
    """Write the report, one HTML file that loads nothing, and print its path. Every run writes it too.

    \b
    Examples:
      zooaudit report
      zooaudit report --output index.html
    """
    from zooaudit.alerts.gather import options
    from zooaudit.config.loading import load
    from zooaudit.report import gather
    from zooaudit.store.warehouse import reading_upgraded

    settings = load(config, (), warehouse)
    file = output or settings.report
    if file.exists() and not file.is_file():  # the rename would replace a device or a pipe
        raise UsageError(f"{file} is not a plain file; choose another place with --output.")
    with reading_upgraded(settings.warehouse) as con:
        try:
            gather.write(gather.render(con, options(settings), settings.report), file.resolve())
        except OSError as error:
            raise UsageError(f"Cannot write {file}: {error.strerror}; choose another place with --output.") from None
    if as_json:
        say_json({"report": file})
    else:
        say(str(file))
