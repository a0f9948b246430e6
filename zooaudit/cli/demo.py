"""`zooaudit demo`."""

import shlex
from pathlib import Path

import click

from zooaudit.cli import _options
from zooaudit.cli._output import complain, say, say_all, shown_progress

TRY_NEXT = (
    "zooaudit incidents",
    "zooaudit inspect zoo/models/minibert",
    "zooaudit sql quantization",
    "zooaudit changes --since v1",
    "zooaudit gate proposal",
)


@click.command("demo", short_help="Build a simulated zoo, audit its 30 nights, and show the mail and the report.")
@click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="zooaudit-demo",
    show_default=True,
    metavar="DIR",
    help="Where to build it: a new or empty folder, or an earlier demo.",
)
@_options.verbose
def command(folder: Path) -> int:
    """Build a simulated zoo in which things go wrong, audit it, release it, and stop a bad change at the gate.

    It shows the last mail and where the report is. Nothing is sent or downloaded, and no model is run.

    \b
    Examples:
      zooaudit demo
      zooaudit demo --dir /tmp/demo
    """
    from zooaudit.cli._summary import short
    from zooaudit.demo.folder import clear
    from zooaudit.demo.play import Demo

    clear(folder)
    say(f"A simulated zoo in {folder}: real architectures, invented results.", "bold")
    demo = Demo(folder, shown_progress)
    for line in demo.lines():
        say(*line)
    say()
    if report := demo.last_run.report:
        say(f"The report: {report.as_uri()}", "bold")
    say("Try next:")
    say_all(f"  {line}" for line in (f"cd {shlex.quote(short(folder))}", *TRY_NEXT))
    for reason in demo.last_run.reasons:
        complain(f"The run is incomplete: {reason}.")
    return 3 if demo.last_run.reasons else 0
