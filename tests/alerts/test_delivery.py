"""The outbox and a real SMTP server, without a database."""

import errno
import socket
from dataclasses import replace
from datetime import datetime

import pytest
from support.smtp import HOST, PASSWORD, PASSWORD_ENV, text, written
from support.zoo import Zoo

from zooaudit.alerts.channels import Envelope
from zooaudit.alerts.channels.mail import message as mail
from zooaudit.alerts.headlines import TRIAL
from zooaudit.alerts.notify import Outcome, deliver, mail_failure
from zooaudit.alerts.outbox import Outbox
from zooaudit.cli import invoke


@pytest.fixture
def zoo(tmp_path):
    return Zoo(tmp_path)


def queue(zoo, *recipients):
    for number, to in enumerate(recipients or ["keeper@example.org"]):
        envelope = Envelope(to, f"key{number}", datetime(2031, 3, 1))
        message = mail.message(mail.content(TRIAL, "[zoo]"), "zooaudit@example.org", envelope)
        Outbox(zoo.warehouse).put(message, str(number), f"key{number}.eml", to_send=True)


def held(zoo):
    return sorted(file.parent.name for file in (zoo.warehouse / "outbox").rglob("*") if file.is_file())


@pytest.mark.parametrize(("security", "login"), [("starttls", True), ("tls", True), ("none", False)])
def test_each_kind_of_connection_delivers_once(zoo, smtp, security, login):
    server = smtp(security, login)
    zoo.configure(server.toml())
    queue(zoo, "Keeper, Zoë <keeper@example.org>")
    assert deliver(zoo.config, Outcome()) == Outcome(["sent to keeper@example.org"])
    assert deliver(zoo.config, Outcome()) == Outcome()
    assert (server.recipients, held(zoo)) == (["keeper@example.org"], ["sent"])


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_an_untrusted_certificate_gets_nothing(zoo, smtp, security):
    server = smtp(security, login=True)
    zoo.configure(server.toml(trusted=False))
    queue(zoo)
    (trouble,) = deliver(zoo.config, Outcome()).troubles
    assert "is not trusted" in trouble and "mail.ca_file" in trouble
    assert (server.mails, held(zoo)) == ([], ["pending"])


def test_a_server_without_starttls_is_not_written_to_in_the_clear(zoo, smtp):
    server = smtp("none")
    zoo.configure(server.toml().replace("'none'", "'starttls'"))
    queue(zoo)
    assert "mail.security" in deliver(zoo.config, Outcome()).troubles[0]
    assert (server.mails, held(zoo)) == ([], ["pending"])


@pytest.mark.parametrize(("password", "said"), [("", PASSWORD_ENV), ("not the one", "535"), ("geheim-ü", "ASCII")])
def test_a_failed_login_keeps_the_mail_and_never_shows_the_password(zoo, smtp, monkeypatch, password, said):
    zoo.configure(smtp("starttls", login=True).toml())
    monkeypatch.setenv(PASSWORD_ENV, password)
    queue(zoo)
    (trouble,) = deliver(zoo.config, Outcome()).troubles
    assert said in trouble and (password or PASSWORD) not in trouble
    assert held(zoo) == ["pending"]


def test_a_temporary_failure_is_retried_at_once(zoo, smtp):
    server = smtp()
    zoo.configure(server.toml())
    server.answers = ["451 Later", "421 Closing"]
    queue(zoo)
    assert deliver(zoo.config, Outcome()).troubles == []
    assert len(server.mails) == 1


def test_refused_and_deferred_recipients_stop_no_other(zoo, smtp):
    server = smtp()
    zoo.configure(server.toml())
    server.refuse = {"gone@example.org": "550 No such user", "full@example.org": "452 Mailbox full"}
    queue(zoo, "gone@example.org", "full@example.org", "keeper@example.org")
    gone, full = deliver(zoo.config, Outcome()).troubles
    assert "gone@example.org was refused" in gone and "550 No such user" in gone and "452" in full
    assert (server.recipients, held(zoo)) == (["keeper@example.org"], ["pending", "refused", "sent"])
    server.refuse = {}
    assert deliver(zoo.config, Outcome()) == Outcome(["sent to full@example.org"])


def test_a_silent_server_times_out(zoo, monkeypatch):
    monkeypatch.setattr("zooaudit.alerts.channels.mail.smtp.TIMEOUT_S", 0.05)
    with socket.create_server((HOST, 0)) as silent:
        zoo.configure(f"[mail]\nhost = '{HOST}'\nport = {silent.getsockname()[1]}\nsecurity = 'none'\nto = 'a@b.org'")
        queue(zoo)
        assert "did not answer" in deliver(zoo.config, Outcome()).troubles[0]


def test_a_server_that_is_slow_to_take_a_mail_gets_each_once(zoo, smtp, monkeypatch):
    monkeypatch.setattr("zooaudit.alerts.channels.mail.smtp.TIMEOUT_S", 0.5)
    server = smtp()
    server.delay_s = 0.6
    zoo.configure(server.toml())
    queue(zoo, "a@example.org", "b@example.org")
    assert deliver(zoo.config, Outcome()).troubles == []
    assert server.recipients == ["a@example.org", "b@example.org"]


def test_a_mail_that_is_too_large_holds_back_no_other(zoo, smtp):
    server = smtp()
    server.options = {"data_size_limit": 2000}
    zoo.configure(server.toml())
    Outbox(zoo.warehouse).put(b"To: a@example.org\r\n\r\n" + b"long\r\n" * 1000, "", "large.eml", to_send=True)
    queue(zoo)
    (trouble,) = deliver(zoo.config, Outcome()).troubles
    assert "552" in trouble and (server.recipients, held(zoo)) == (["keeper@example.org"], ["refused", "sent"])


def test_a_domain_that_is_not_ascii_needs_nothing_of_the_server(zoo, smtp):
    server = smtp()
    zoo.configure(server.toml().replace("zooaudit@example", "zooaudit@bücher.example"))
    queue(zoo, "Zoë <zoo@Straße.example>")
    assert deliver(zoo.config, Outcome()).troubles == []
    assert server.recipients == ["zoo@xn--strae-oqa.example"]
    assert server.mails[0]["To"] == "Zoë <zoo@xn--strae-oqa.example>"


def test_a_server_with_no_login_that_we_know_is_named_as_such(zoo, smtp):
    async def other_login(*_):
        raise AssertionError("the client cannot know this method")

    server = smtp("starttls", login=True)
    server.auth_XOAUTH2, server.options = other_login, {"auth_exclude_mechanism": ["PLAIN", "LOGIN"]}
    zoo.configure(server.toml())
    queue(zoo)
    (trouble,) = deliver(zoo.config, Outcome()).troubles
    assert "offers no login that zooaudit knows: it has XOAUTH2" in trouble and held(zoo) == ["pending"]


def test_a_failure_is_mailed_even_if_the_disk_is_full(zoo, smtp, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    server = smtp()
    zoo.configure(server.toml())
    monkeypatch.setattr("os.fsync", full)
    mail_failure(zoo.config, "No space left on device")
    assert "audit failed: No space left" in server.mails[0]["Subject"]
    server.stop()
    mail_failure(zoo.config, "Nothing works, and that must not hide the first error")
    assert held(zoo) == []


def test_a_failure_mail_waits_for_a_server_that_is_down(zoo, smtp):
    server = smtp()
    zoo.configure(server.toml())
    server.stop()
    mail_failure(zoo.config, "Out of memory")
    server.start()
    deliver(zoo.config, Outcome())
    assert "Out of memory" in text(server.mails[0])


def test_mail_written_without_a_server_is_never_sent(zoo, smtp):
    server = smtp()
    zoo.configure(server.toml())
    mail_failure(replace(zoo.config, mail=replace(zoo.config.mail, host=None)), "Out of memory")
    deliver(zoo.config, Outcome())
    assert (len(written(zoo.warehouse)), server.mails) == (1, [])


def test_mail_test(zoo, smtp, capsys):
    command = ["mail", "test", "--config", str(zoo.config_file)]
    assert invoke(command) == 2
    assert "mail.host" in capsys.readouterr().err
    server = smtp("starttls", login=True)
    server.refuse = {"gone@example.org": "550 No such user"}
    zoo.configure(server.toml(["gone@example.org", "keeper@example.org"]))
    assert invoke(command) == 3
    assert "550 No such user" in capsys.readouterr().err
    assert invoke([*command, "--to", "me@example.org"]) == 0
    assert invoke([*command, "--to", "me@example.org\nBcc: x@example.org"]) == 2
    assert server.recipients == ["keeper@example.org", "me@example.org"]
