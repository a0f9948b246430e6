"""Which findings share an incident, and when that is news."""

from samples.tuning import record
from support.series import news, night, row, table

BUDGET = "[[budget]]\nmax = '20 ms'"
CUT = '{"input": ["llvm", "conv\n'
NET = "7767517\n2 2\nInput data 0 1 data 0=4\n{} act 1 1 data out\n"


def told(zoo, check, as_of=None):
    """The events that tonight's mail carries."""
    before = set((zoo.warehouse / "outbox").glob("*.eml"))
    zoo.audit(as_of, only=[check])
    return len(set((zoo.warehouse / "outbox").glob("*.eml")) - before)


def results(zoo, number, **values):
    zoo.put("r.csv", table([row(model, "board", value, number) for model, value in values.items()]))
    return told(zoo, "over_budget", night(number))


def test_damage_is_news_again_when_it_grows_or_is_of_another_kind(zoo):
    zoo.put_all({name: record() + CUT + record() for name in ("more.log", "same.log", "other.log", "open.log")})
    told(zoo, "file_damaged")
    for number in zoo.column("SELECT incident_id FROM findings WHERE path <> 'open.log'"):
        zoo.decide(number, "accepted")
    zoo.put_all({"more.log": record() + CUT * 500 + record(), "same.log": record() + CUT + record() * 2})
    zoo.put_all({name: record() + '{"input": 1}\n' + record() for name in ("other.log", "open.log")})
    zoo.audit(mail=False, only=["file_damaged"])
    assert [(event, title.split()[0]) for event, title in news(zoo)] == [
        ("opened", "more.log"),
        ("worsened", "open.log"),
        ("opened", "other.log"),
    ]


def test_another_edit_is_news_even_while_the_first_is_muted(zoo):
    mails = []
    for layer in ("ReLU", "Sigmoid", "Softmax", "Softmax", "TanH"):
        zoo.put("net.param", NET.format(layer))
        mails.append(told(zoo, "model_drift"))
        if len(mails) == 3:
            zoo.decide(1, "muted", until=night(99))
    assert mails == [0, 1, 1, 0, 1]


def test_a_mute_covers_its_own_subjects_and_no_others(zoo):
    zoo.configure(BUDGET)
    results(zoo, 0, resnet=25, yolo=19)
    zoo.decide(1, "muted", until=night(99))
    assert results(zoo, 1, resnet=40, yolo=22) == 1
    assert zoo.column("SELECT state FROM incidents ORDER BY incident_id") == ["muted", "open"]


def test_a_mute_holds_for_the_next_file_of_a_dated_lineage(zoo):
    zoo.configure(source="patterns = ['{date}/*']")
    zoo.put("2031-01-01/a.log", record() + CUT + record())
    told(zoo, "file_damaged")
    zoo.decide(1, "muted", until=night(99))
    zoo.put("2031-01-02/a.log", record(2) + CUT + record())
    assert told(zoo, "file_damaged") == 0


def test_a_fault_that_comes_and_goes_is_quiet_until_it_has_stayed_away_for_a_week(zoo):
    zoo.configure(BUDGET)
    values = {0: 21, 1: 19, 8: 21, 9: 19, 10: 21, 11: 19, 17: 19, 18: 19, 19: 21, 20: 19}
    mailed = [number for number, value in values.items() if results(zoo, number, resnet=value)]
    assert mailed == [0, 1, 8, 18, 19, 20]  # night 19 is eight days after its end, so it is no relapse
    assert zoo.one("SELECT count(*) FROM incidents") == 3


def test_a_member_that_comes_and_goes_does_not_make_its_incident_worse(zoo):
    zoo.configure(BUDGET)
    assert [results(zoo, n, steady=30, wavering=value) for n, value in enumerate((21, 19, 21))] == [1, 0, 0]


def test_deleting_a_broken_file_is_not_told_as_a_repair(zoo):
    zoo.put_all({name: record() + CUT + record() for name in ("deleted.log", "mended.log")})
    zoo.audit(mail=False, only=["file_damaged"])
    zoo.remove("deleted.log")
    zoo.put("mended.log", record())
    zoo.audit(mail=False, only=["file_damaged"])
    assert news(zoo) == [
        ("resolved", "deleted.log was only partly read (the file is gone, not repaired)"),
        ("resolved", "mended.log was only partly read"),
    ]


def test_onsets_a_day_apart_are_one_incident_and_a_tenth_more_is_worse(zoo):
    (zoo.home / "own").mkdir()
    zoo.configure(top="workers = 0\ncheck_folders = ['own']")
    for less, more in ((100, 100), (109, 111)):
        (zoo.home / "own/ours.sql").write_text(
            f"""SELECT *, true AS failed, '' AS message, subject AS title, 'one' AS cause FROM (VALUES
                ('a', DATE '2031-01-01', {less}), ('b', DATE '2031-01-02', 1), ('c', DATE '2031-01-03', {more})
            ) t(subject, since, size)"""
        )
        zoo.audit(mail=False, only=["ours"])
    assert zoo.column("SELECT incident_id FROM findings ORDER BY subject") == [1, 1, 2]
    assert news(zoo) == [("worsened", "c")]


def test_many_files_with_one_fault_are_one_incident_that_outlasts_a_partial_repair(zoo):
    zoo.put_all({f"old{number}.log": record(number + 1) + CUT + record() for number in range(4)})
    zoo.audit(mail=False, only=["file_damaged"])
    zoo.put_all({f"{number}.log": record(number + 1) * (number + 1) + CUT + record() for number in range(5)})
    zoo.put("page-symbol.json", "<html>")
    zoo.audit(mail=False, only=["file_damaged"])
    assert zoo.column("SELECT findings FROM incidents ORDER BY incident_id") == [1, 1, 1, 1, 1, 5]
    assert zoo.one("SELECT title FROM incidents WHERE incident_id = 6") == "A file is damaged (5 files)"
    zoo.put_all({f"{number}.log": record() for number in range(4)})
    zoo.audit(mail=False, only=["file_damaged"])
    assert zoo.rows("SELECT state, title FROM incidents WHERE incident_id >= 6") == [
        ("open", "4.log was only partly read")
    ]
