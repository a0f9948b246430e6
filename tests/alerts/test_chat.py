"""Chat and owners, against a web server on loopback."""

import json
import logging
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.series import night, row, table
from support.smtp import HOST, text, written

from zooaudit.alerts.notify import mail_failure
from zooaudit.cli import invoke
from zooaudit.core.errors import UsageError

SECRET = "t0ps3cr3t"
BUDGET = "[[budget]]\nmax = '20 ms'\n"
NOTIFY = "[[notify]]\nurl_env = 'ZOO_CHAT'\n"


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        post = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200:
            self.server.posts.append(f"{post['title']}\n{post['message']}")
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def chat(monkeypatch):
    monkeypatch.setattr("zooaudit.alerts.notify.PAUSES_S", ())
    with ThreadingHTTPServer((HOST, 0), Hook) as server:
        server.status, server.posts = 200, []
        monkeypatch.setenv("ZOO_CHAT", f"json://{HOST}:{server.server_port}/{SECRET}")
        monkeypatch.setenv("no_proxy", HOST)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def results(zoo, number, values):
    zoo.put("r.csv", table([row(model, device, value, number) for (model, device), value in values.items()]))
    return zoo.audit(night(number), only=["over_budget"])


def test_news_waits_for_a_chat_that_is_down_calls_nobody_and_keeps_its_url(zoo, chat, caplog):
    caplog.set_level(logging.INFO)
    zoo.configure(BUDGET + NOTIFY)
    name = "@channel <!here> [a](b)"
    results(zoo, 0, {(name, "board"): 10})
    chat.status = 500
    summary = results(zoo, 1, {(name, "board"): 30})
    assert "chat ZOO_CHAT was deferred" in summary.reasons[0]
    chat.status = 200
    assert invoke(["mail", "flush", "--config", str(zoo.config_file)]) == 0
    assert results(zoo, 2, {(name, "board"): 30}).reasons == []
    (post,) = chat.posts
    assert "NEW #1" in post and name in post.replace("\u200b", "")
    assert not any(call in post for call in ("@channel", "<!", "!here", "]("))
    kept = b"".join(file.read_bytes() for file in zoo.warehouse.rglob("*") if file.is_file())
    assert SECRET.encode() not in kept and SECRET not in caplog.text + str(summary)


@pytest.mark.parametrize(("url", "said"), [("", "is not set"), (f"nothing://{SECRET}", "no URL that Apprise knows")])
def test_a_wrong_url_is_named_by_its_variable(zoo, chat, monkeypatch, capsys, caplog, url, said):
    zoo.configure(NOTIFY)
    monkeypatch.setenv("ZOO_CHAT", url)
    assert invoke(["mail", "test", "--config", str(zoo.config_file)]) == 3
    error = capsys.readouterr().err
    assert said in error and "ZOO_CHAT" in error and SECRET not in error + caplog.text


def test_a_failed_run_reaches_the_chat(zoo, chat):
    zoo.configure(NOTIFY)
    mail_failure(zoo.config, "Out of memory")
    assert "The audit failed: Out of memory" in chat.posts[0]


def test_owners_by_name_hear_of_their_own_and_find_it_first(zoo, chat):
    rules = {"model = 'M0*'": "a@example.org", "device = 'phone'\nmetric = 'latency'": "b@example.org"}
    owners = "".join(f"[[owner]]\n{rule}\nto = '{to}'\n" for rule, to in rules.items())
    zoo.configure(f"{BUDGET}{owners}[[owner]]\nmodel = 'm1'\nurl_env = 'ZOO_CHAT'\n")
    results(zoo, 0, {(f"m{number}", "board"): 10 for number in range(9)})
    results(zoo, 1, {(f"m{number}", "board"): 30 + number for number in range(9)})
    (mail,) = written(zoo.warehouse)
    assert mail["To"] == "a@example.org" and "m0 on board" in text(mail)
    assert "m1 on board" in chat.posts[0]
    assert zoo.one("SELECT owners FROM incidents") == ["a@example.org", "chat ZOO_CHAT"]


@pytest.mark.parametrize(
    ("block", "said"),
    [
        ("[[owner]]\nmodel = 'm'", "needs a `to` or a `url_env`"),
        ("[[owner]]\nto = 'a@example.org'", "needs a `model`"),
        (f"[[notify]]\nurl_env = 'slack://{SECRET}'", "name of an environment variable"),
    ],
)
def test_a_wrong_block_is_refused(zoo, block, said):
    zoo.configure(block)
    with pytest.raises(UsageError, match=said) as error:
        _ = zoo.config
    assert SECRET not in str(error.value)
