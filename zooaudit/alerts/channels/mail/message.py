"""Makes mail from plain data: the text and HTML parts, and the message around them.

Jinja2 and Pillow are imported when a mail is written, so a quiet night does not pay for them.
"""

import base64
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email import policy
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime
from functools import cache
from typing import TYPE_CHECKING, Any

from zooaudit.alerts.channels.mail import words
from zooaudit.alerts.news import Digest, Incident
from zooaudit.core.wording import counted, safe

if TYPE_CHECKING:
    from jinja2 import Environment


@dataclass(frozen=True)
class Content:
    subject: str
    text: str
    html: str | None = None
    images: Mapping[str, bytes] = field(default_factory=dict)
    """PNGs by the name that follows `cid:` in the HTML."""


def digest(news: Digest, prefix: str) -> Content:
    from zooaudit.alerts.channels.mail.charts import chart

    charts = {i.incident_id: drawn for i in news.told if (drawn := chart(i))}
    values = {
        "d": news,
        "subject": f"{prefix} {words.subject(news)}".strip(),
        "cards": [words.card(incident, news.options, news.report) for incident in news.told],
        "charts": charts,
        "command": lambda *arguments: words.command(arguments, news.options),
    }
    images = {f"incident-{number}@zooaudit": drawn.png for number, drawn in charts.items()}
    return Content(safe(values["subject"]), _render("mail.txt", values), _render("mail.html", values), images)


def page(content: Content) -> str:
    """The HTML part with its images inside, for a browser. Mail clients need them attached."""
    html = content.html or ""
    for name, png in content.images.items():
        html = html.replace(f'src="cid:{name}"', f'src="data:image/png;base64,{base64.b64encode(png).decode()}"')
    return html


def explanation(incident: Incident, options: Sequence[str], report: str) -> str:
    """An incident as the mail's text tells it, with nothing left out."""
    return _render("mail.incident.txt", {"card": words.card(incident, options, report, whole=True)})


def failure(reason: str, at: datetime, options: Sequence[str], prefix: str) -> Content:
    reason = " ".join(reason.split())
    values = {"reason": words.clip(reason, 2000), "at": at, "options": shlex.join(options)}
    subject = f"{prefix} The audit failed: {words.clip(reason, 80)} (compared nothing)"
    return Content(safe(subject.strip()), _render("mail.failure.txt", values))


def trial(prefix: str) -> Content:
    text = "This is a test from `zooaudit mail test`. The nightly mail will reach you the same way.\n"
    return Content(safe(f"{prefix} Test mail".strip()), text)


def message(content: Content, sender: str, to: str, key: str, at: datetime, report: bytes | None = None) -> bytes:
    """The bytes of an .eml file, as SMTP sends them. `key` makes the Message-ID; `to` may be empty."""
    international = not (address(sender) + address(to)).isascii()
    mail = EmailMessage(policy.SMTPUTF8 if international else policy.SMTP)
    # A reader would decode a name that looks like an encoded word, line breaks included. And EmailMessage's own
    # folding may leave the first line empty, which shows as a leading space.
    mail.set_raw("Subject", Header(content.subject.replace("=?", "= ?"), header_name="Subject").encode())
    mail["From"] = _mailbox(sender)
    mail["To"] = _mailbox(to) if to else "undisclosed-recipients:;"
    mail["Date"] = format_datetime(at.replace(tzinfo=UTC))
    mail["Message-ID"] = f"<{key}@zooaudit>"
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


def _render(name: str, values: Mapping[str, Any]) -> str:
    return _environment().get_template(name).render(values).encode(errors="backslashreplace").decode()


@cache
def _environment() -> "Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("zooaudit.alerts.channels.mail"),
        autoescape=jinja2.select_autoescape(["html"]),
        # Every value stays on its line; only the output of a template's own macros is left as it is.
        finalize=lambda value: value if hasattr(value, "__html__") else safe(value),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(words=words, counted=counted)
    return environment
