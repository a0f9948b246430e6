"""What is mailed, to whom and when, over nights of real audits."""

import csv
import io
import json
import shlex
from datetime import timedelta

import pytest
from samples.tuning import log
from support.smtp import text, written
from support.zoo import narrowed

from zooaudit.alerts.outbox import Outbox
from zooaudit.audit.pipeline import audit
from zooaudit.audit.run import opened
from zooaudit.cli import invoke


def night(zoo, costs=None, *, days=1, **options):
    """Audits a night on which these logs, each of one workload, have these costs in ms."""
    for path, cost in (costs or {}).items():
        zoo.put(path, log({16: cost / 1000}))
    return zoo.audit(zoo.night + timedelta(days=days), only=["tuning_slower", "file_damaged"], **options)


def subjects(zoo):
    return [
        mail["Subject"].partition(":")[0].partition(" (")[0].removeprefix("[zoo] ") for mail in written(zoo.warehouse)
    ]


def command(zoo, *arguments):
    return invoke([*arguments, "--config", str(zoo.config_file)])


@pytest.fixture
def quiet(zoo):
    night(zoo, {"a.log": 1})
    return zoo


def test_200_findings_are_one_mail_a_rerun_none_and_an_expired_mute_one(zoo, capsys):
    zoo.put("a.log", log(dict.fromkeys(range(1, 201), 0.001)))
    assert night(zoo).mail == []
    zoo.put("a.log", log({channels: 0.002 + channels / 1e5 for channels in range(1, 201)}))
    night(zoo)
    (mail,) = written(zoo.warehouse)
    assert mail["Subject"] == "[zoo] 1 new: 200 tuned workloads slower in a.log (compared 200 of 200)"
    assert "a.log line 200: " in text(mail) and "1 ms -> 4 ms" in text(mail) and "and 195 more" in text(mail)
    assert zoo.column("SELECT untold FROM incident_events") == [False]
    assert night(zoo).mail == []

    assert command(zoo, "explain", "1") == 0
    assert capsys.readouterr().out.count("a.log line ") == 200
    assert command(zoo, "mute", "1", "--until", "2031-03-02") == 2
    assert command(zoo, "mute", "#1", "--until", "2031-03-06") == 0
    assert night(zoo, {"a.log": 50}).mail == []
    night(zoo, days=2)
    assert subjects(zoo) == ["1 new", "1 worse"]


def test_an_ack_holds_until_it_worsens_or_expires(quiet, capsys):
    night(quiet, {"a.log": 2})
    assert command(quiet, "ack", "1", "--days", "3", "--reason", "bisecting") == 0
    assert command(quiet, "incidents") == 0
    assert "acknowledged until 2031-03-05" in capsys.readouterr().out
    assert night(quiet, {"a.log": 2.1}).mail == []
    night(quiet, {"a.log": 3})
    assert quiet.one("SELECT state FROM incidents") == "open"
    assert command(quiet, "ack", "1", "--days", "1") == 0
    night(quiet, days=2)
    night(quiet, {"a.log": 1})
    assert subjects(quiet) == ["1 new", "1 worse", "1 due again", "1 resolved"]

    capsys.readouterr()
    assert command(quiet, "explain", "1", "--json") == 0
    told = json.loads(capsys.readouterr().out)
    events = ["opened", "acknowledged", "worsened", "acknowledged", "reopened", "resolved"]
    assert [event["event"] for event in told["events"]] == events
    assert told["events"][1]["reason"] == "bisecting"
    assert told["checks"][0]["findings"][0]["details"]["ratio"] == pytest.approx(3)
    assert [command(quiet, "ack", number) for number in ("1", "2", "one")] == [2, 2, 2]


def test_the_mails_own_command_accepts_and_only_a_further_step_alerts(quiet, monkeypatch):
    monkeypatch.setenv("LOGNAME", "keeper")
    night(quiet, {"a.log": 2})
    line = next(line for line in text(written(quiet.warehouse)[0]).splitlines() if "zooaudit accept" in line)
    assert invoke(shlex.split(line)[2:]) == 0
    assert quiet.rows("SELECT state, decided_by, reason FROM incidents") == [("accepted", "keeper", "intended")]
    assert night(quiet).mail == []
    night(quiet, {"a.log": 3})
    assert "NEW #2" in text(written(quiet.warehouse)[1]) and "2 ms -> 3 ms" in text(written(quiet.warehouse)[1])


def test_a_damaged_file_a_missing_one_and_a_missing_source_resolve_nothing(quiet):
    night(quiet, {"a.log": 2, "b.log": 1})
    for mishap in (
        lambda: quiet.put("a.log", log({16: 0.001})[:60]),
        lambda: quiet.remove("a.log"),
        lambda: quiet.files.rename(quiet.home / "unmounted"),
    ):
        mishap()
        night(quiet)
        assert quiet.one("SELECT state FROM incidents WHERE incident_id = 1") == "open"


def test_a_mail_about_a_finding_that_joined_leads_with_it(zoo):
    costs = dict.fromkeys(range(1, 8), 0.001)
    for change in ({}, dict.fromkeys(range(1, 7), 0.003), {7: 0.002}):
        costs |= change
        zoo.put("a.log", log(costs))
        night(zoo)
    assert subjects(zoo) == ["1 new", "1 worse"]
    assert "a.log line 7: " in text(written(zoo.warehouse)[1])


def test_news_waits_through_no_mail_unless_it_is_over_by_then(zoo, capsys):
    night(zoo, {"a.log": 1, "b.log": 1})
    night(zoo, {"a.log": 2, "b.log": 2}, mail=False)
    assert command(zoo, "mail", "preview") == 0
    assert "Subject: [zoo] 2 new" in capsys.readouterr().out
    assert not (zoo.warehouse / "outbox").exists()
    night(zoo, {"a.log": 1})
    (mail,) = written(zoo.warehouse)
    assert "b.log" in text(mail) and "a.log" not in text(mail)
    assert command(zoo, "mail", "preview", "--html") == 0
    page = capsys.readouterr().out
    assert "OPEN" in page and 'src="data:image/png' in page


def test_a_backfill_tells_nobody_then_or_later(quiet):
    quiet.put("a.log", log({16: 0.002}))
    with opened(quiet.config, as_of=quiet.night + timedelta(hours=1), command="backfill") as run:
        audit(narrowed(run, ["tuning_slower"]))
    assert (night(quiet).open_incidents, written(quiet.warehouse)) == (1, [])


def test_owners_get_their_own_and_a_flood_is_cut(zoo, smtp):
    server = smtp("starttls", login=True)
    owners = {"vision/**": ["vision@example.org", "Keeper@example.org"], "speech/**": ["speech@example.org"]}
    blocks = "".join(f"[[artifact]]\nmatch = '{match}'\nowners = {to}\n" for match, to in owners.items())
    zoo.configure(f"{blocks}{server.toml()}most_incidents = 2\nattach_report = true")
    night(zoo, dict.fromkeys(["vision/a.log", "speech/a.log", "b.log", "c.log"], 1))
    night(zoo, dict.fromkeys(["vision/a.log", "b.log", "c.log"], 2), report=True)
    mails = dict(zip((to.lower() for to in server.recipients), server.mails, strict=True))
    assert len(server.mails) == 2
    keeper, vision = text(mails["keeper@example.org"]), text(mails["vision@example.org"])
    assert keeper.count("NEW #") == 2 and "1 MORE INCIDENT" in keeper
    assert "vision/a.log" in vision and "b.log" not in vision
    assert [part.get_filename() for part in server.mails[0].iter_attachments()] == ["report.html"]
    assert server.mails[0]["Message-ID"] != server.mails[1]["Message-ID"]


def test_a_first_audit_is_one_short_inventory(zoo):
    zoo.put_all({f"{number}.log": log({16: 0.001}) + "{broken\n" for number in range(20)})
    night(zoo)
    (mail,) = written(zoo.warehouse)
    assert "20 findings in a first audit" in mail["Subject"]
    assert text(mail).count(".log line 2") == 3 and "NEW" not in text(mail)


def test_the_first_server_hears_once_of_what_is_open(zoo, smtp):
    night(zoo, {"a.log": 1, "b.log": 1})
    night(zoo, {"a.log": 2, "b.log": 2})
    zoo.decide(zoo.findings("tuning_slower")[1]["incident_id"], "acknowledged")
    server = smtp()
    zoo.configure(server.toml())
    night(zoo)
    night(zoo)
    (mail,) = server.mails
    assert "1 new" in mail["Subject"] and "a.log" in mail["Subject"]


def test_undelivered_mail_makes_the_run_incomplete_and_is_delivered_later(quiet, smtp):
    server = smtp()
    quiet.configure(server.toml())
    server.answers = ["451 Later"] * 3
    assert "451 Later" in night(quiet, {"a.log": 2}).reasons[0]
    assert quiet.one("SELECT status FROM runs WHERE run_id = 2") == "incomplete"
    assert (night(quiet).status, len(server.mails)) == ("complete", 1)

    server.stop()
    assert "cannot reach" in night(quiet, {"a.log": 3}).reasons[0]
    assert command(quiet, "mail", "flush") == 3
    server.start()
    assert command(quiet, "mail", "flush") == 0
    assert [mail["Subject"][6:11] for mail in server.mails] == ["1 new", "1 wor"]


@pytest.mark.parametrize(("step", "copies"), [("put", 1), ("mark_sent", 2)])
def test_a_crash_loses_no_mail_and_a_repeat_has_the_same_id(quiet, smtp, monkeypatch, step, copies):
    put = Outbox.put

    def killed(*arguments, **options):
        if step == "put":
            put(*arguments, **options)
        raise SystemExit

    server = smtp()
    quiet.configure(server.toml())
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Outbox, step, killed)
        night(quiet, {"a.log": 2})
    night(quiet)
    assert len(server.mails) == copies
    assert len({mail["Message-ID"] for mail in server.mails}) == 1


def test_the_heartbeat_comes_only_after_silence(zoo):
    zoo.configure("[mail]\nheartbeat_days = 2")
    assert [len(night(zoo, {"a.log": 1}, days=days).mail) for days in (1, 1, 0.99, 1)] == [0, 0, 1, 0]
    assert written(zoo.warehouse)[0]["Subject"].startswith("[zoo] No news, 0 open (compared ")


@pytest.mark.parametrize("mail", [True, False])
def test_a_run_that_raises_mails_that(zoo, mail):
    with pytest.raises(RuntimeError), opened(zoo.config, mail=mail):
        raise RuntimeError("the roof fell in")
    assert ["the roof fell in" in text(mail) for mail in written(zoo.warehouse)] == [True] * mail


def test_a_model_named_with_html_a_newline_and_bcc_stays_text(zoo, smtp):
    name = "<script>alert(1)</script>\nBcc: thief@example.org"
    server = smtp()
    zoo.configure(server.toml())
    rows = [["model", "device", "metric", "value", "unit", "measured_at"]]
    for days in (range(1, 21), range(21, 26)):
        rows += [[name, name, "latency", (10 if d < 21 else 20) + d % 3 / 10, "ms", f"2031-01-{d:02}"] for d in days]
        csv.writer(table := io.StringIO()).writerows(rows)
        zoo.put("bench.csv", table.getvalue())
        zoo.audit(zoo.night.replace(month=1, day=days[-1]), only=["series_slower"])
    (mail,) = server.mails
    assert (server.recipients, mail["Bcc"]) == (["keeper@example.org"], None)
    assert "Bcc: thief" in mail["Subject"] and "\nBcc" not in text(mail)
    assert "<script" not in text(mail, "html") and "&lt;script&gt;" in text(mail, "html")
    assert "Last good 2031-01-20, first bad 2031-01-21." in text(mail)
