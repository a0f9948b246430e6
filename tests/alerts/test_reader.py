"""What a reader gets: one order, plain words, replies, and commands that work."""

import html
import json
import re
import shlex
import shutil

import pytest
from samples.tuning import log
from support.smtp import text, written

from zooaudit.alerts.prose import plain
from zooaudit.cli import invoke


def night(zoo, costs, **options):
    zoo.put_all({path: log({16: cost / 1000}) for path, cost in costs.items()})
    return zoo.audit(only=["tuning_slower", "file_damaged"], **options)


def test_the_mail_the_report_and_the_list_have_one_order_and_their_commands_work_elsewhere(zoo, capsys, monkeypatch):
    night(zoo, {"a.log": 1, "b.log": 1, "c.log": 1})
    zoo.put("z-symbol.json", "<html>")
    page = night(zoo, {"a.log": 1.2, "b.log": 5, "c.log": 2}, report=True).report.read_text()
    numbers = dict(zoo.rows("SELECT path[1], incident_id::VARCHAR FROM findings"))
    order = [numbers[name] for name in "zbca"]
    (mail,) = written(zoo.warehouse)
    assert "z-symbol.json" in mail["Subject"]
    assert re.findall(r"NEW #(\d+)", text(mail)) == re.findall(r'id="incident-(\d+)"', page) == order
    assert invoke(["incidents", "--json", "--config", str(zoo.config_file)]) == 0
    assert [str(each["incident_id"]) for each in json.loads(capsys.readouterr().out)] == order

    monkeypatch.chdir(zoo.files)
    for line in re.findall(r"<code>zooaudit (.*?)</code>", page)[:2]:
        assert invoke(shlex.split(html.unescape(line))) == 0
    config = ["--config", str(zoo.config_file)]
    assert invoke(["ack", *order[1:], "99", *config]) == 2
    assert zoo.one("SELECT count(*) FROM incidents WHERE state = 'open'") == 3
    assert invoke(["ack", f"#{order[1]},", order[2], *config]) == 0
    states = dict(zoo.rows("SELECT incident_id::VARCHAR, state FROM incidents"))
    assert [states[number] for number in order] == ["accepted", "acknowledged", "acknowledged", "open"]


def test_later_mails_reply_to_the_first_and_a_restore_reuses_no_id(zoo):
    night(zoo, {"a.log": 1})
    backup = shutil.copytree(zoo.warehouse, zoo.home / "backup", symlinks=True)
    for cost in (2, 4, 1):
        night(zoo, {"a.log": cost})
    first, *later = written(zoo.warehouse)
    assert first["In-Reply-To"] is None
    assert [(mail["In-Reply-To"], mail["References"]) for mail in later] == [(first["Message-ID"],) * 2] * 2
    shutil.rmtree(zoo.warehouse)
    backup.rename(zoo.warehouse)
    night(zoo, {"a.log": 3})
    assert written(zoo.warehouse)[0]["Message-ID"] != first["Message-ID"]


@pytest.mark.parametrize(
    ("written_so", "read_so"),
    [
        ("see `zooaudit sql edits`", 'see "zooaudit sql edits --config z.toml"'),
        ("try `zooaudit inspect FILE`", 'try "zooaudit inspect FILE"'),
        ('Conv {"pads": [1, 1], "bias": true} -> ["a", null]', "Conv (pads (1, 1), bias true) -> (a, none)"),
        ('shape [1, 3]; the line starts {"input": [', 'shape [1, 3]; the line starts {"input": ['),
    ],
)
def test_a_checks_text_is_made_plain(written_so, read_so):
    assert plain(written_so, ["--config", "z.toml"]) == read_so
