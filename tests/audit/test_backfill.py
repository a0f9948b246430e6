import random
from datetime import datetime, timedelta

import pytest
from samples import all_samples
from support.git import FIRST_DAY, link
from support.sources import FILE_CHECKS, HEADER, backfill, landed_rows, point_at, results, twin

from zooaudit.audit import backfill as stage
from zooaudit.audit.pipeline import ingest
from zooaudit.audit.run import opened

HISTORY = (
    "SELECT path, seq, commit, version_at, sha256, status, is_current, version_id FROM history.artifacts",
    "SELECT path, line, model, value, measured_at FROM measurements",
    "SELECT series_id, measured_at, value FROM store.points",
    "SELECT path, status, lead_path, version_id FROM artifacts",
    "SELECT path, line, cost_s FROM tunings",
)


def history(zoo):
    return [zoo.rows(f"{query} ORDER BY ALL") for query in HISTORY]


def land_only(zoo):
    """A run without its checks, which the next whole run catches up with."""
    with opened(zoo.config) as run:
        ingest(run)


def forty_days():
    """Simulated: 1% noise, and tinynet 30% slower from the 26th day on."""
    noise = random.Random(40)
    times = [(13 if day >= 25 else 10, 50) for day in range(40)]
    return [
        {"results.csv": results(tinynet=a * noise.gauss(1, 0.01), widenet=b * noise.gauss(1, 0.01))} for a, b in times
    ]


def eventful(seed):
    """Overwrites, reverts, appends, removals, a link that moves, and a companion that comes and goes."""
    dice = random.Random(seed)
    (lead, graph), (companion, weights), *_ = next(files for files in all_samples().values() if len(files) > 1).items()
    (trial, *_) = next(iter(all_samples()["autotvm"].values())).splitlines(keepends=True)
    commits, table = [], HEADER
    for day in range(14):
        table += f"grown,board,latency,{day + 1},ms\n"
        choices = {
            "flip.csv": dice.choice([results(flip=1), results(flip=2), None]),
            "latest.csv": link(dice.choice(["flip.csv", "grown.csv"])),
            f"m/{companion}": dice.choice([weights, None]),
            "tune.log": trial * (day + 1),
        }
        commits.append({"grown.csv": table, f"m/{lead}": graph} | dict(dice.sample(sorted(choices.items()), 2)))
    return commits


def test_forty_commits_give_forty_points_and_the_step_without_mail(zoo, repository):
    commits = repository.commit(*forty_days())
    done = backfill(point_at(zoo, repository.url), only=None)

    days = [FIRST_DAY + timedelta(days=day) for day in range(40)]
    assert zoo.column("SELECT list(measured_at ORDER BY measured_at) FROM points GROUP BY series_id") == [days, days]
    ((model, first_bad_at, ratio),) = zoo.rows("SELECT model, first_bad_at, ratio FROM regressions")
    assert (model, first_bad_at, ratio) == ("tinynet", days[25], pytest.approx(1.3, abs=0.03))
    assert (done.commits, done.summary.status) == (40, "complete")
    assert [each.commit for each in done.incidents if "slower" in each.title] == [commits[25]]
    zoo.audit(zoo.night)
    assert not list(zoo.warehouse.rglob("*.eml"))


def test_the_history_is_that_of_a_run_after_every_commit_whenever_it_is_loaded(zoo, repository, monkeypatch):
    monkeypatch.setattr("zooaudit.audit.history.SLICE_COMMITS", 5)
    point_at(zoo, repository.url)
    nightly, late = twin(zoo, "nightly"), twin(zoo, "late")
    for day, files in enumerate(eventful(1)):
        repository.commit(files)
        land_only(nightly)
        if day in (3, 13):
            land_only(late)
        if day == 9:
            late.audit(only=FILE_CHECKS)
    nightly.audit(only=FILE_CHECKS)
    backfill(zoo)
    backfill(late)

    assert zoo.column("SELECT value FROM measurements WHERE path = 'grown.csv' ORDER BY measured_at") == [
        pytest.approx(day / 1000) for day in range(1, 15)
    ]
    assert history(late) == history(zoo) == history(nightly)
    assert landed_rows(nightly) == landed_rows(zoo)  # so the old lines of a file that grew are stored once


class Interrupted(BaseException):
    pass


def interrupt_at(words):
    def tell(step):
        if words in step:
            raise Interrupted

    return tell


def test_a_replay_resumes_and_a_repeat_adds_nothing(zoo, repository, monkeypatch):
    monkeypatch.setattr("zooaudit.audit.history.SLICE_COMMITS", 5)
    repository.commit(*eventful(3))
    unbroken = twin(point_at(zoo, repository.url), "unbroken")
    backfill(unbroken)
    with pytest.raises(Interrupted):
        backfill(zoo, tell=interrupt_at("commit 13 of 14"))

    assert backfill(zoo).commits == 4
    assert history(zoo) == history(unbroken)
    assert backfill(zoo).commits == 0
    again = backfill(point_at(zoo, repository.url, "exclude = ['nothing']"))
    assert (again.commits, again.summary.files_read) == (14, 0)
    assert history(zoo) == history(unbroken)


def test_a_version_that_cannot_be_read_is_owned_up_to_and_tried_again(zoo, repository, monkeypatch):
    monkeypatch.setattr("zooaudit.audit.history.SLICE_COMMITS", 1)
    first, _ = repository.commit({"r.csv": results(net=1)}, {"r.csv": results(net=2)})
    blob = repository.git("rev-parse", f"{first}:r.csv")
    file = repository.folder / "objects" / blob[:2] / blob[2:]
    whole = file.read_bytes()
    file.unlink()
    file.write_bytes(whole[:-8])
    (reason,) = backfill(point_at(zoo, repository.url)).summary.reasons
    assert "a version of r.csv could not be read" in reason
    file.write_bytes(whole)
    assert backfill(zoo).summary.status == "complete"
    assert zoo.column("SELECT value FROM measurements ORDER BY measured_at") == [0.001, 0.002]


def test_dated_folders_load_in_slices_and_in_any_order(zoo, monkeypatch):
    monkeypatch.setattr(stage, "SLICE_FILES", 3)
    pair = next(files for files in all_samples().values() if len(files) > 1)
    nights = {f"n/2031-01-0{day}/": {"a.csv": results(net=day), "b.txt": "notes", **pair} for day in range(1, 5)}
    zoo.configure(source="patterns = ['n/{date}/**']")
    backwards = twin(zoo, "backwards")
    for folder, files in nights.items():
        zoo.put_all(files, folder)
    with pytest.raises(Interrupted):
        backfill(zoo, tell=interrupt_at("Crawling"))
    assert backfill(zoo).summary.files_read == 0
    for half in (list(nights)[2:], list(nights)[:2]):
        for folder in half:
            backwards.put_all(nights[folder], folder)
        backfill(backwards)

    query = "SELECT lineage, seq, path, version_at, content_id FROM history.artifacts ORDER BY ALL"
    assert zoo.rows(query) == backwards.rows(query) and len(zoo.rows(query)) == 8
    points = [(datetime(2031, 1, day), day / 1000) for day in range(1, 5)]
    for each in (zoo, backwards):
        assert each.rows("SELECT measured_at, value FROM measurements ORDER BY ALL") == points


def test_a_source_that_fails_is_named_and_the_next_is_loaded(zoo, repository):
    repository.commit({"r.csv": results(net=1)}, {"r.csv": results(net=2)})
    done = backfill(point_at(zoo, "missing", f"[[source]]\nname = 'repo'\nurl = '{repository.url}'"))
    assert done.summary.reasons[0].startswith("the history of source zoo is not loaded")
    assert zoo.one("SELECT count(*) FROM measurements") == 2


def test_a_run_takes_in_the_commits_since_the_last_one(zoo, repository):
    seldom = twin(point_at(zoo, repository.url), "seldom")
    for day, files in enumerate(eventful(2)):
        repository.commit(files)
        if day in (0, 5, 13):
            seldom.audit(only=FILE_CHECKS)
    backfill(zoo)
    assert history(seldom) == history(zoo)
    assert landed_rows(seldom) == landed_rows(zoo)


def test_commits_with_wrong_clocks_keep_their_order(zoo, repository):
    for value, year in enumerate([2031, 2099, 2031, 1999, 2031, 2099], 1):
        repository.commit({"r.csv": results(net=value)}, at=datetime(year, 1, value))
    backfill(point_at(zoo, repository.url))
    assert zoo.column("SELECT round(value * 1000) FROM points ORDER BY measured_at") == [1, 2, 3, 4, 5, 6]
    assert zoo.one("SELECT last_at FROM series") <= zoo.night


def test_a_backfill_sees_that_a_commit_restated_the_past_in_another_unit(zoo, repository):
    def dated(factor, days):
        lines = (f"net,board,latency,{(10 + day) * factor},ms,2031-01-0{day}\n" for day in range(1, days))
        return {"r.csv": HEADER.replace("\n", ",measured_at\n") + "".join(lines)}

    repository.commit(dated(1, 5), dated(1000, 6))
    backfill(point_at(zoo, repository.url), only=["unit_jump"])
    (finding,) = zoo.findings("unit_jump")
    assert "a thousand times larger" in finding["message"]
