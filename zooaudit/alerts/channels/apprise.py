"""Chat as a channel: a short form of the news, sent through Apprise.

A chat is known by the name of the variable that holds its URL. The URL is a secret, and is read only to send.
"""

import json
import logging
import os
import re
from collections.abc import Iterator

from zooaudit.alerts import cards, headlines
from zooaudit.alerts.channels import Envelope, Undelivered
from zooaudit.alerts.news import Digest, Notice
from zooaudit.alerts.prose import Command, command, plain
from zooaudit.config.settings import Config
from zooaudit.core.wording import clip, counted, safe

PREFIX = "chat "
"""Before the variable's name, in a list of recipients. No mail address is without an @."""
LONGEST_LINE = 240
MOST_LISTED = 3
_MARKUP = re.compile(r"[@<!](?=\S)|\](?=\()")
ZERO_WIDTH_SPACE = "\u200b"


class Chat:
    noun, suffix, can_send = "chat message", ".json", True

    def __init__(self, config: Config) -> None:
        self._config = config

    def render(self, news: Digest | Notice, envelope: Envelope) -> bytes:
        if isinstance(news, Notice):
            subject, lines = news.subject, news.text.splitlines()
        else:
            subject, lines = headlines.subject(news), list(_lines(news))
        title = f"{self._config.mail.subject_prefix} {_as_text(subject)}".strip()
        body = "\n".join(map(_as_text, lines)).strip().encode(errors="backslashreplace").decode()
        return json.dumps({"to": envelope.to, "title": title, "body": body}).encode()

    def recipient(self, message: bytes) -> str:
        return str(json.loads(message)["to"])

    def send(self, message: bytes) -> None:
        import apprise

        logging.getLogger("apprise").disabled = True  # its warnings can quote the URL
        post = json.loads(message)
        variable = post["to"].removeprefix(PREFIX)
        if variable not in self._config.chat_variables:
            raise Undelivered(f"the config no longer names {variable}", "refused")
        if not (url := os.environ.get(variable, "").strip()):
            raise Undelivered(f"the variable {variable}, which url_env names, is not set", "deferred")
        services = apprise.Apprise()
        if not services.add(url):
            raise Undelivered(f"the variable {variable} holds no URL that Apprise knows", "deferred")
        body = clip(post["body"], min(service.body_maxlen for service in services))
        if not services.notify(body, post["title"], body_format=apprise.NotifyFormat.TEXT):
            raise Undelivered(f"the service did not take it; check the URL in {variable}", "deferred", temporary=True)

    def close(self) -> None:
        """No connection is kept."""


def _lines(news: Digest) -> Iterator[str]:
    yield from (f"Incomplete: {clip(reason, LONGEST_LINE)}" for reason in news.run.reasons[:MOST_LISTED])
    for incident in news.told:
        card = cards.card(incident, news.options)
        yield from ("", f"{card.label.upper()} #{incident.incident_id} ({incident.severity}) {incident.title}")
        for part in card.parts[:1]:
            lines = [": ".join(filter(None, line)) for line in part.lines[:1]]
            yield from (clip(line, LONGEST_LINE) for line in [*lines, *part.notes][:MOST_LISTED])
    if news.cut:
        yield from ("", f"And {counted(len(news.cut), 'more incident')}.")
    for group in news.inventory:
        yield from ("", f"First audit ({group.severity}) {group.title}: {headlines.extent(group)}")
        for example in cards.examples(group, news.options)[:1]:
            yield clip(f"#{example.incident_id} {example.place}: {example.message}", LONGEST_LINE)
    yield ""
    yield from (f"RESOLVED #{incident.incident_id} {incident.title}" for incident in news.resolved[:MOST_LISTED])
    if rest := news.resolved[MOST_LISTED:]:
        yield f"And {len(rest):,} more resolved."
    yield Command(f"Report: {news.report}")
    yield command(["explain", str(news.told[0].incident_id)] if news.told else ["incidents"], news.options)


def _as_text(line: str) -> str:
    """An unseen space breaks @channel, <!here> and [a](link) in every service. Commands hold only the keeper's text."""
    if isinstance(line, Command):
        return safe(line)
    return _MARKUP.sub(lambda found: found[0] + ZERO_WIDTH_SPACE, safe(plain(line)))
