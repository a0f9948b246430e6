"""`zooaudit demo`."""

import shlex
from pathlib import Path

import click

from zooaudit.cli import _options
from zooaudit.cli._output import progress, say, say_all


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
    from zooaudit import api
    from zooaudit.cli._summary import complain, short
    from zooaudit.config.loading import load
    from zooaudit.demo import story
    from zooaudit.records.arrow import spare_pandas
    from zooaudit.records.times import now
    from zooaudit.stages.audit import auditing
    from zooaudit.stages.crew import hired

    spare_pandas()
    story.clear(folder)
    say(f"A simulated zoo in {folder}: real architectures, invented timings.", "bold")
    zoo = story.Story(folder, now())
    config = load(zoo.config)
    with progress() as tell, hired(config, tell) as crew:
        crew.warm_up()
        for stretch in zoo.stretches():
            say()
            say_all(f"  Night {night:>2}  {event}" for night, event in stretch.events)
            if stretch.night == story.LAST:
                summary = api.run(config=zoo.config, as_of=stretch.as_of)
            else:  # the same stages, without the seconds that Prefect takes
                with auditing(config, as_of=stretch.as_of) as audit:
                    for stage in audit.stages:
                        stage()
                summary = audit.summary
            with progress():  # clears the line of progress
                pass
            verdict = f"compared {summary.compared} of {summary.subjects}, {'a' if summary.news else 'no'} mail"
            say(f"  Audit of night {stretch.night}: {verdict}.", "bold")
            say_all(f"    {news}" for news in summary.news)
    say()
    say_all(_last_mail(config.warehouse))
    say()
    say(f"The report: {summary.report and summary.report.as_uri()}", "bold")
    say("Try next:")
    say(f"  cd {shlex.quote(short(folder))}")
    say("  zooaudit incidents")
    say('  zooaudit sql "SELECT model, device, first_bad_at, ratio FROM regressions"')
    say("  zooaudit diff zoo/models/mxnet/resnet18-symbol.json zoo/models/ncnn/resnet34.param")
    for reason in summary.reasons:
        complain(f"The run is incomplete: {reason}.")
    return 3 if summary.reasons else 0


def _last_mail(warehouse: Path) -> list[str]:
    import email
    import email.policy

    files = sorted(warehouse.glob("outbox/*.eml"))
    if not files:
        return []
    mail = email.message_from_bytes(files[-1].read_bytes(), policy=email.policy.default)
    body = mail.get_body(("plain",))
    lines = [f"Subject: {mail['Subject']}", "", *(body.get_content().splitlines() if body else [])]
    return [f"The last mail, {files[-1]}:", "", *(f"  | {line}".rstrip() for line in lines)]
