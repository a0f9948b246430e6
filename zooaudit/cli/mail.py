"""`zooaudit mail`."""

import click

from zooaudit.cli import _options
from zooaudit.cli._output import complain, say, say_all, shown_progress
from zooaudit.core.errors import UsageError


@click.group("mail", short_help="Test the mail settings, preview the next mail, or deliver what waits.")
def command() -> None:
    """Test the mail settings, preview the next mail, or deliver what waits in the outbox.

    \b
    Examples:
      zooaudit mail test
      zooaudit mail preview --html > mail.html
      zooaudit mail flush
    """


@command.command("test", short_help="Send a test mail now.")
@click.option("--to", metavar="ADDRESS", multiple=True, help="Instead of the config's recipients; may be repeated.")
@_options.warehouse
def trial(to: tuple[str, ...], config: str | None, warehouse: str | None) -> int:
    """Send a test mail straight to the server, and a message to each chat. Exits 3 if one was not taken.

    \b
    Examples:
      zooaudit mail test --to me@example.org
    """
    import re
    import uuid

    from zooaudit.alerts import headlines, notify, routing
    from zooaudit.alerts.channels import Envelope, Undelivered
    from zooaudit.alerts.channels.apprise import PREFIX
    from zooaudit.config.loading import load
    from zooaudit.core.times import now

    settings = load(config, (), warehouse)
    if not settings.mail.host and (to or not settings.chat_variables):
        raise UsageError(f"No server is set, so mail is written to {settings.warehouse / 'outbox'}; set mail.host.")
    if wrong := [address for address in to if not re.fullmatch(r"[^\s<>@,]+@[^\s<>@,]+", address)]:
        raise UsageError(f"{wrong[0]!r} is not one mail address.")
    status = 0
    with routing.channels(settings) as channels:
        chats = [PREFIX + variable for variable in settings.chat_variables]
        for address in to or dict.fromkeys([*chats, *routing.default_recipients(settings)]):
            if not (channel := channels[routing.channel_of(address)]).can_send:
                continue
            try:
                notify.send(channel, channel.render(headlines.TRIAL, Envelope(address, uuid.uuid4().hex, now())))
                say(f"A test {channel.noun} to {address} was taken.", "good")
            except Undelivered as failure:
                complain(f"The test {channel.noun} to {address} was not delivered: {failure}.")
                status = 3
                if failure.verdict == "server":
                    break
    return status


@command.command("preview", short_help="Show the next mail, and send nothing.")
@click.option("--to", metavar="ADDRESS", help="Show what this recipient gets; by default everything.")
@click.option("--html", "as_html", is_flag=True, help="Print the HTML part, with its charts inside, for a browser.")
@_options.warehouse
def preview(to: str | None, as_html: bool, config: str | None, warehouse: str | None) -> None:
    """Show the news that no mail has carried yet, or else the open incidents. Nothing is sent or changed.

    \b
    Examples:
      zooaudit mail preview --to vision@example.org
      zooaudit mail preview --html > mail.html
    """
    from zooaudit.alerts import gather, routing
    from zooaudit.alerts.channels.mail import message
    from zooaudit.config.loading import load
    from zooaudit.store.warehouse import reading

    settings = load(config, (), warehouse)
    with reading(settings.warehouse) as con:
        mine = gather.incidents(con)
        if to:
            audiences = {routing.identity(who): theirs for who, theirs in routing.audiences(settings, mine).items()}
            mine = audiences.get(routing.identity(to), [])
        has_news = any(incident.news for incident in mine)
        content = message.content(
            gather.digest(con, settings, mine, to or "", everything=not has_news), settings.mail.subject_prefix
        )
    if not has_news:
        say("No news waits for a mail; this is how things stand.", err=True)
    if as_html:
        click.echo(message.page(content).encode(), nl=False)
    else:
        say(f"Subject: {content.subject}", "bold")
        say_all(["", *content.text.splitlines()])


@command.command("flush", short_help="Deliver the mail that waits in the outbox.")
@_options.warehouse
def flush(config: str | None, warehouse: str | None) -> int:
    """Deliver the mail that waits in WAREHOUSE/outbox/pending. Exits 3 if some is not delivered.

    \b
    Examples:
      zooaudit mail flush
    """
    from zooaudit.alerts.notify import Outcome, deliver
    from zooaudit.audit.decide import locked
    from zooaudit.config.loading import load

    settings = load(config, (), warehouse)
    if not (settings.mail.host or settings.chat_variables):
        raise UsageError("There is no server to deliver to; set mail.host.")
    with shown_progress() as progress, locked(settings, progress):
        outcome = deliver(settings, Outcome())
    for line in outcome.lines or ["no mail is waiting"]:
        say(f"{line[0].upper()}{line[1:]}.")
    for trouble in outcome.troubles:
        complain(f"The {trouble}.")
    return 3 if outcome.troubles else 0
