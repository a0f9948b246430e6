from datetime import datetime

import pytest
from support.smtp import written

from zooaudit.audit.run import opened
from zooaudit.cli import invoke
from zooaudit.config.cron import next_due

NIGHTLY = "[schedule]\ncron = '0 3 * * *'\ntimezone = 'Europe/Berlin'"


@pytest.mark.parametrize(
    ("cron", "zone", "after", "due"),
    [
        ("0 2 * * *", "UTC", "2031-03-01 02:00", "2031-03-02 02:00"),
        ("0 4 * * *", "Europe/Berlin", "2031-03-29 03:00", "2031-03-30 02:00"),  # summer time begins
        ("30 1 * * mon-fri", "UTC", "2031-03-01 00:00", "2031-03-03 01:30"),
        ("0 2 * * * 15", "UTC", "2031-03-01 00:00", "2031-03-01 02:00:15"),
        ("@daily", "Asia/Tokyo", "2031-03-01 00:00", "2031-03-01 15:00"),
        # Cron libraries differ on the rest. These are the times at which Prefect starts a run.
        ("0 2 * * 1/2", "UTC", "2031-03-01 00:00", "2031-03-03 02:00"),
        ("0 2 */2 * 1-5", "UTC", "2031-03-03 02:00", "2031-03-04 02:00"),
        ("0 2 * * MON-SUN", "UTC", "2031-03-01 02:00", "2031-03-02 02:00"),
        ("30 2 * * *", "Europe/Berlin", "2031-03-29 03:00", "2031-03-30 01:30"),  # that night has no 02:30
    ],
)
def test_the_next_due_time(cron, zone, after, due):
    assert next_due({"cron": cron, "timezone": zone}, datetime.fromisoformat(after)) == datetime.fromisoformat(due)


@pytest.mark.parametrize(
    "options",
    [["--cron", "nightly"], ["--cron", ""], ["--cron", "0 25 * * *"], ["--cron", "0 2 30 2 *"], ["--timezone", "Mars"]],
)
def test_a_bad_schedule_is_a_usage_error(zoo, capsys, options):
    assert invoke(["schedule", "--config", str(zoo.config_file), *options]) == 2
    (sentence,) = capsys.readouterr().err.splitlines()
    assert f"`{options[1]}`" in sentence


def test_a_bad_cron_in_the_config_is_refused(zoo, capsys):
    zoo.configure("[schedule]\ncron = '2 am'")
    assert invoke(["doctor", "--config", str(zoo.config_file)]) == 2
    assert "in [schedule], `2 am`" in capsys.readouterr().out


def missed(zoo, day, minute=0):
    zoo.audit(datetime(2031, 3, day, 2, minute), only=["run_missed"])
    return [finding["subject"] for finding in zoo.findings("run_missed")]


def test_a_missed_night_is_told_once(zoo):
    zoo.configure(NIGHTLY)
    assert missed(zoo, 1) == []
    assert zoo.one("SELECT next_due_at FROM runs") == datetime(2031, 3, 2, 2)
    assert missed(zoo, 2, minute=20) == []
    assert missed(zoo, 5) == missed(zoo, 5, minute=50) == ["run due 2031-03-03 02:00"]
    assert missed(zoo, 6) == []
    assert ["did not take place" in mail["Subject"] for mail in written(zoo.warehouse)] == [True]


def test_a_killed_run_counts_as_missed_and_a_run_by_hand_keeps_the_due_time(zoo):
    zoo.configure(NIGHTLY)
    missed(zoo, 1)
    zoo.configure()
    assert missed(zoo, 1, minute=59) == []
    with opened(zoo.config, as_of=datetime(2031, 3, 2, 2)):
        pass
    assert missed(zoo, 3) == ["run due 2031-03-02 02:00"]
    assert missed(zoo, 9) == []  # there is no schedule any more
