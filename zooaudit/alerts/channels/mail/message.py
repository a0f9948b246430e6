"""Makes mail from plain data: the text and HTML parts, and the message around them.

Jinja2 and Pillow are imported when a mail is written, so a quiet night does not pay for them.
"""

import base64
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC
from email import policy
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime
from functools import cache
from typing import TYPE_CHECKING, Any

from zooaudit.alerts import cards, headlines
from zooaudit.alerts.channels import Envelope
from zooaudit.alerts.news import Digest, Incident, Notice
from zooaudit.alerts.prose import command, plain
from zooaudit.core.wording import counted, safe

if TYPE_CHECKING:
    from jinja2 import Environment

MOST_REFERENCES = 20


@dataclass(frozen=True)
class Content:
    subject: str
    text: str
    html: str | None = None
    images: Mapping[str, bytes] = field(default_factory=dict)
    """PNGs by the name that follows `cid:` in the HTML."""


def content(news: Digest | Notice, prefix: str) -> Content:
    if isinstance(news, Notice):
        return Content(safe(f"{prefix} {news.subject}".strip()), news.text)
    from zooaudit.alerts.channels.mail.charts import picture

    subject = safe(f"{prefix} {headlines.subject(news)}".strip())
    told = [cards.card(incident, news.options) for incident in news.told]
    charts = {card.incident.incident_id: drawn for card in told if (drawn := picture(card))}
    values = {
        "d": news,
        "subject": subject,
        "cards": told,
        "charts": charts,
        "report": news.report,
        "command": lambda *arguments: command(arguments, news.options),
    }
    images = {f"incident-{number}@zooaudit": drawn.png for number, drawn in charts.items()}
    return Content(subject, _render("mail.txt", values), _render("mail.html", values), images)


def page(content: Content) -> str:
    """The HTML part with its images inside, for a browser. Mail clients need them attached."""
    html = content.html or ""
    for name, png in content.images.items():
        html = html.replace(f'src="cid:{name}"', f'src="data:image/png;base64,{base64.b64encode(png).decode()}"')
    return html


def explanation(incident: Incident, options: Sequence[str], report: str) -> str:
    """An incident as the mail's text tells it, with nothing left out."""
    return _render("mail.incident.txt", {"card": cards.card(incident, options, whole=True), "report": report})


def message(content: Content, sender: str, envelope: Envelope, report: bytes | None = None) -> bytes:
    """The bytes of an .eml file, as SMTP sends them. The recipient may be empty."""
    to = envelope.to
    international = not (address(sender) + address(to)).isascii()
    mail = EmailMessage(policy.SMTPUTF8 if international else policy.SMTP)
    # A reader would decode a name that looks like an encoded word, line breaks included. And EmailMessage's own
    # folding may leave the first line empty, which shows as a leading space.
    mail.set_raw("Subject", Header(content.subject.replace("=?", "= ?"), header_name="Subject").encode())
    mail["From"] = _mailbox(sender)
    mail["To"] = _mailbox(to) if to else "undisclosed-recipients:;"
    mail["Date"] = format_datetime(envelope.at.replace(tzinfo=UTC))
    mail["Message-ID"] = f"<{envelope.key}@zooaudit>"
    if earlier := [f"<{key}@zooaudit>" for key in envelope.replies_to[:MOST_REFERENCES]]:
        # Mail programs take the last reference for the parent.
        mail["In-Reply-To"], mail["References"] = earlier[0], " ".join(reversed(earlier))
    mail["Auto-Submitted"] = "auto-generated"
    mail.set_content(content.text, cte="quoted-printable")
    if content.html:
        mail.add_alternative(content.html, subtype="html", cte="quoted-printable")
        *_, body = mail.iter_parts()
        assert isinstance(body, EmailMessage)
        for name, png in content.images.items():
            file = f"{name.partition('@')[0]}.png"
            body.add_related(png, "image", "png", cid=f"<{name}>", filename=file, disposition="inline")
    if report is not None:
        mail.add_attachment(report, "text", "html", filename="report.html", params={"charset": "utf-8"})
    return mail.as_bytes()


def address(mailbox: str) -> str:
    """The address in `Name <address>`. The config's names are not quoted, so they may hold commas.

    A domain that is not ASCII is given in its `xn--` form, which every server takes.
    """
    user, at, domain = mailbox.rpartition("<")[2].strip().removesuffix(">").rpartition("@")
    if at and not domain.isascii():
        import idna

        with suppress(idna.IDNAError):  # no such domain can exist, and the server will say so
            domain = idna.encode(domain, uts46=True).decode()
    return user + at + domain


def _mailbox(text: str) -> Address:
    user, _, domain = address(text).rpartition("@")
    return Address(text.rpartition("<")[0].strip().strip('"'), user, domain)


def _aligned(table: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    return [
        "  ".join([name + " " * (widths[0] - _width(name)), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in table
    ]


def _width(text: str) -> int:
    """Chinese and Japanese characters take two columns."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _render(name: str, values: Mapping[str, Any]) -> str:
    return _environment().get_template(name).render(values).encode(errors="backslashreplace").decode()


@cache
def _environment() -> "Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("zooaudit.alerts.channels.mail"),
        autoescape=jinja2.select_autoescape(["html"]),
        # Every value stays on its line; only the output of a template's own macros is left as it is.
        finalize=lambda value: (
            value if hasattr(value, "__html__") else safe(plain(value) if isinstance(value, str) else value)
        ),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(words=headlines, aligned=_aligned, counted=counted, examples=cards.examples)
    return environment
