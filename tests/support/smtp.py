"""A real SMTP server on loopback, and the reading of mail. The `smtp` fixture starts servers and stops them."""

import asyncio
import email
import email.policy
import ssl
import threading

import pytest
import trustme
from aiosmtpd.smtp import SMTP, AuthResult

HOST = "127.0.0.1"
USER, PASSWORD, PASSWORD_ENV = "auditor", "a made-up password", "TEST_SMTP_PASSWORD"


class MailServer:
    """`mails` is what it took. `refuse` maps an address to its answer; `answers` go to the next messages' DATA."""

    def __init__(self, folder, security="none", login=False):
        self.security, self.login = security, login
        self.mails, self.recipients, self.refuse, self.answers = [], [], {}, []
        self.delay_s, self.options = 0, {}
        """How long it takes to answer a whole message; more arguments for aiosmtpd's `SMTP`."""
        self.port, self.ca_file, self._context, self._loop = 0, None, None, None
        if security != "none":
            authority = trustme.CA()
            self.ca_file = folder / f"authority-{id(self)}.pem"
            authority.cert_pem.write_to_path(self.ca_file)
            self._context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert(HOST).configure_cert(self._context)

    def start(self):
        """After a stop, on the same port."""
        self._loop = asyncio.new_event_loop()
        tls = self._context if self.security == "tls" else None
        self._server = self._loop.run_until_complete(self._loop.create_server(self._session, HOST, self.port, ssl=tls))
        self.port = self._server.sockets[0].getsockname()[1]
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def stop(self):
        if self._loop:
            asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
            self._loop = None

    def toml(self, to=("keeper@example.org",), trusted=True):
        """The [mail] table that reaches it; more keys may follow."""
        lines = ["[mail]", f"host = '{HOST}'", f"port = {self.port}", f"security = '{self.security}'"]
        lines += ["from = 'zooaudit@example.org'", f"to = {list(to)}"]
        if self.ca_file and trusted:
            lines.append(f"ca_file = '{self.ca_file}'")
        if self.login:
            lines += [f"user = '{USER}'", f"password_env = '{PASSWORD_ENV}'"]
        return "\n".join(lines) + "\n"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refuse:
            return self.refuse[address]
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.login and not session.authenticated:
            return "530 Log in first"
        if self.answers:
            return self.answers.pop(0)
        self.mails.append(parse(envelope.original_content))
        self.recipients += envelope.rcpt_tos
        await asyncio.sleep(self.delay_s)
        return "250 OK"

    def _session(self):
        starttls = self.security == "starttls"
        return SMTP(
            self,
            hostname="test",
            loop=self._loop,
            tls_context=self._context if starttls else None,
            require_starttls=starttls,
            auth_require_tls=starttls,
            authenticator=self._authenticate,
            **self.options,
        )

    def _authenticate(self, server, session, envelope, mechanism, data):
        return AuthResult(success=(data.login, data.password) == (USER.encode(), PASSWORD.encode()), handled=False)

    async def _close(self):
        self._server.close()
        sessions = asyncio.all_tasks() - {asyncio.current_task()}
        for session in sessions:
            session.cancel()
        await asyncio.gather(*sessions, return_exceptions=True)


def parse(message):
    return email.message_from_bytes(message, policy=email.policy.default)


def written(warehouse):
    """The mails that runs with no server left in the outbox, oldest first."""
    return [parse(file.read_bytes()) for file in sorted((warehouse / "outbox").glob("*.eml"))]


def text(mail, kind="plain"):
    return mail.get_body((kind,)).get_content().replace("\r\n", "\n")


@pytest.fixture
def smtp(tmp_path, monkeypatch):
    """`smtp(security, login)` gives a running server. The client's password is set, and its retries do not pause."""
    monkeypatch.setenv(PASSWORD_ENV, PASSWORD)
    monkeypatch.setattr("zooaudit.alerts.notify.PAUSES_S", (0, 0))
    servers = []

    def started(security="none", login=False):
        servers.append(MailServer(tmp_path, security, login).start())
        return servers[-1]

    yield started
    for server in servers:
        server.stop()
