"""Hands finished messages to an SMTP server, and says in a sentence why it could not."""

import os
import smtplib
import ssl
from contextlib import suppress
from email import policy
from email.parser import HeaderParser
from typing import Self

from zooaudit.alerts.channels import Undelivered
from zooaudit.alerts.channels.mail.message import address
from zooaudit.config.settings import MailConfig

PORTS = {"starttls": 587, "tls": 465, "none": 25}
TIMEOUT_S = 30.0
"""For connecting and logging in."""
SENDING_TIMEOUT_S = 600.0
"""RFC 5321 asks for ten minutes: a server may scan a mail before it answers, and giving up sooner sends it twice."""
LOGIN_REQUIRED = 530
CLOSING = 421
TOO_LARGE = (452, 523, 552)
"""A server can answer so as soon as it is told the sender, because the mail's size is announced with it."""
LOGIN_METHODS = ("CRAM-MD5", "PLAIN", "LOGIN")


class Server:
    """For a `with` block. It connects when there is something to send, and again after a failure."""

    def __init__(self, settings: MailConfig) -> None:
        self._settings = settings
        self._port = settings.port or PORTS[settings.security]
        self._session: smtplib.SMTP | None = None
        self.name = f"{settings.host}:{self._port}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def greet(self) -> None:
        """Connects and logs in, and sends nothing. Raises `Undelivered`."""
        try:
            self._connect()
        except Undelivered:
            self.close()
            raise
        except OSError as error:  # which smtplib's and ssl's errors all are
            self.close()
            raise self._explained(error) from None

    def send(self, message: bytes) -> None:
        """To the one address in its To header. Raises `Undelivered`."""
        sender, to = address(self._settings.sender), recipient(message)
        if "@" not in to:
            raise Undelivered("the message has no recipient", "refused")
        if not self._session:
            self.greet()
        session, international = self._session, not (sender + to).isascii()
        assert session and session.sock
        if international and not session.has_extn("smtputf8"):
            raise Undelivered(f"{self.name} takes only ASCII before the @ of an address", "refused")
        try:
            session.sock.settimeout(SENDING_TIMEOUT_S)
            session.sendmail(sender, [to], message, ["SMTPUTF8"] if international else [])
        except (smtplib.SMTPRecipientsRefused, smtplib.SMTPResponseException) as error:
            self.close()
            raise self._explained(error) from None
        except OSError as error:  # this one mail may be the cause, so it must not hold back the others
            self.close()
            if _timed_out(error):
                raise Undelivered(f"{self.name} did not answer in {SENDING_TIMEOUT_S:g} s", "deferred") from None
            raise Undelivered(f"{self.name} closed the connection", "deferred", temporary=True) from None

    def _connect(self) -> None:
        settings, host = self._settings, self._settings.host or ""
        password, context = self._password(), self._context()
        if settings.security == "tls":
            self._session = smtplib.SMTP_SSL(host, self._port, timeout=TIMEOUT_S, context=context)
        else:
            self._session = smtplib.SMTP(host, self._port, timeout=TIMEOUT_S)
        if settings.security == "starttls":
            self._session.starttls(context=context)
        self._session.ehlo_or_helo_if_needed()
        if settings.user:
            self._require_login_method(self._session.esmtp_features.get("auth", "").upper().split())
            self._session.login(settings.user, password)

    def _require_login_method(self, offered: list[str]) -> None:
        if not offered:
            raise Undelivered(f"{self.name} offers no login; check mail.security, or remove mail.user", "server")
        if not set(offered) & set(LOGIN_METHODS):
            why = f"{self.name} offers no login that zooaudit knows: it has {', '.join(offered)}"
            raise Undelivered(f"{why}, and one of {', '.join(LOGIN_METHODS)} is needed", "server")

    def _password(self) -> str:
        user, variable = self._settings.user, self._settings.password_env
        if not user:
            return ""
        if not variable:
            raise Undelivered("[mail] has a `user` but no `password_env`", "server")
        if not (password := os.environ.get(variable)):
            raise Undelivered(f"the variable {variable}, which mail.password_env names, is not set", "server")
        if not (user + password).isascii():
            raise Undelivered(f"mail.user and the password in {variable} must be ASCII", "server")
        return password

    def _context(self) -> ssl.SSLContext | None:
        if self._settings.security == "none":
            return None
        try:
            return ssl.create_default_context(cafile=self._settings.ca_file)
        except OSError as error:
            raise Undelivered(
                f"mail.ca_file {self._settings.ca_file} is unusable ({error.strerror})", "server"
            ) from None

    def _explained(self, error: OSError) -> Undelivered:
        name = self.name
        if isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPResponseException):
            if isinstance(error, smtplib.SMTPRecipientsRefused):
                ((code, said),) = error.recipients.values()
                answer = _answer(code, said)
            else:
                code, answer = error.smtp_code, _answer(error.smtp_code, error.smtp_error)
            temporary = code < 500
            if isinstance(error, smtplib.SMTPAuthenticationError) or code == LOGIN_REQUIRED:
                why = f"{name} answered {answer}; check mail.user, mail.password_env and mail.security"
                return Undelivered(why, "server", temporary=temporary)
            too_large = isinstance(error, smtplib.SMTPSenderRefused) and (code in TOO_LARGE or " 5.3.4 " in answer)
            about_this_mail = too_large or isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPDataError)
            if about_this_mail and code != CLOSING:
                return Undelivered(
                    f"{name} answered {answer}", "deferred" if temporary else "refused", temporary=temporary
                )
            return Undelivered(f"{name} answered {answer}", "server", temporary=temporary)
        if isinstance(error, ssl.SSLCertVerificationError):
            why = f"the certificate of {name} is not trusted ({error.verify_message})"
            return Undelivered(f"{why}; check mail.host, or set mail.ca_file for a private authority", "server")
        if isinstance(error, smtplib.SMTPNotSupportedError | ssl.SSLError):
            return Undelivered(f"{name}: {str(error).rstrip('.')}; check mail.security and mail.port", "server")
        if _timed_out(error):
            return Undelivered(f"{name} did not answer in {TIMEOUT_S:g} s; check mail.port and mail.security", "server")
        return Undelivered(f"cannot reach {name} ({error.strerror or error})", "server", temporary=True)

    def close(self) -> None:
        session, self._session = self._session, None
        if session:
            with suppress(OSError):
                if session.sock:
                    session.sock.settimeout(TIMEOUT_S)
                session.quit()
            session.close()


def recipient(message: bytes) -> str:
    headers = HeaderParser(policy=policy.compat32).parsestr(message.decode(errors="replace"))
    return address(str(headers.get("To", "")))


def _timed_out(error: OSError) -> bool:
    """smtplib reports a timeout as a closed connection."""
    return isinstance(error, TimeoutError) or isinstance(error.__context__, TimeoutError)


def _answer(code: int, said: bytes | str) -> str:
    text = said.decode(errors="replace") if isinstance(said, bytes) else said
    return f'"{code} {" ".join(text.split())[:200]}"'
