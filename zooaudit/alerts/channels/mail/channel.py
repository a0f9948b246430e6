"""Mail as a channel."""

from zooaudit.alerts.channels import Envelope
from zooaudit.alerts.channels.mail import message as mail
from zooaudit.alerts.channels.mail.smtp import Server, recipient
from zooaudit.alerts.news import Digest, Notice
from zooaudit.config.settings import Config


class Mail:
    noun, suffix = "mail", ".eml"

    def __init__(self, config: Config) -> None:
        self._config, self._server = config, Server(config.mail)
        self.can_send = bool(config.mail.host)

    def render(self, news: Digest | Notice, envelope: Envelope) -> bytes:
        settings, report = self._config.mail, self._config.report
        attaches = isinstance(news, Digest) and settings.attach_report and report.is_file()
        content = mail.content(news, settings.subject_prefix)
        return mail.message(content, settings.sender, envelope, report.read_bytes() if attaches else None)

    def recipient(self, message: bytes) -> str:
        return recipient(message)

    def send(self, message: bytes) -> None:
        self._server.send(message)

    def close(self) -> None:
        self._server.close()
