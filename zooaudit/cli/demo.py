"""`zooaudit demo`."""

from __future__ import annotations

import shlex
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from zooaudit.cli import _options
from zooaudit.cli._output import complain, say, say_all, shown_progress

if TYPE_CHECKING:
    from zooaudit.config.settings import Config
    from zooaudit.core.summary import Summary

TRY_NEXT = (
    "zooaudit incidents",
    'zooaudit sql "SELECT model, device, first_bad_at, ratio FROM regressions"',
    "zooaudit diff zoo/models/mxnet/resnet18-symbol.json zoo/models/ncnn/resnet18.param",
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
    """Build a simulated zoo in which things go wrong, audit it, and show the last mail and where the report is.

    Nothing is sent or downloaded, and no model is run.

    \b
    Examples:
      zooaudit demo
      zooaudit demo --dir /tmp/demo
    """
    from zooaudit.checks import suites
    from zooaudit.cli._summary import short
    from zooaudit.config.loading import load
    from zooaudit.core.times import now
    from zooaudit.demo import story
    from zooaudit.demo.folder import clear
    from zooaudit.ingest.pools import worker_pools

    clear(folder)
    say(f"A simulated zoo in {folder}: real architectures, invented results.", "bold")
    zoo = story.Story(folder, now())
    config = load(zoo.config)
    with worker_pools(config) as pools:
        pools.warm_up(suites.warm_up)
        for stretch in zoo.stretches():
            say()
            say_all(f"  Night {night:>2}  {event}" for night, event in stretch.events)
            with shown_progress() as pools.progress:
                summary = _audit(config, stretch.as_of, as_flow=stretch.night == story.LAST)
            mailed = "one mail" if summary.news else "nothing to mail"
            say(
                f"  Audit of night {stretch.night}: compared {summary.compared} of {summary.subjects}; {mailed}.",
                "bold",
            )
            say_all(f"    {news}" for news in summary.news)
    for file in sorted(config.warehouse.glob("outbox/*.eml"))[-1:]:
        say()
        say(f"The last mail, from {short(file.parent)}:", "bold")
        say_all(f"  | {line}".rstrip() for line in _as_text(file))
    say()
    if summary.report:
        say(f"The report: {summary.report.as_uri()}", "bold")
    say("Try next:")
    say_all(f"  {line}" for line in (f"cd {shlex.quote(short(folder))}", *TRY_NEXT))
    for reason in summary.reasons:
        complain(f"The run is incomplete: {reason}.")
    return 3 if summary.reasons else 0


def _audit(config: Config, as_of: datetime, *, as_flow: bool) -> Summary:
    """The stages are the same either way; the flow adds Prefect's record of them."""
    from zooaudit import api
    from zooaudit.audit.pipeline import audit
    from zooaudit.audit.run import opened

    if as_flow:
        return api.run(config=config.file, as_of=as_of)
    with opened(config, as_of=as_of) as run:
        return audit(run)


def _as_text(file: Path) -> list[str]:
    import email
    import email.policy

    mail = email.message_from_bytes(file.read_bytes(), policy=email.policy.default)
    body = mail.get_body(("plain",))
    return [f"Subject: {mail['Subject']}", "", *(body.get_content().splitlines() if body else [])]
