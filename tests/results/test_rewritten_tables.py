"""What a table that is written anew withdraws, keeps and stores."""

import pytest
from support.series import night, row, shared_zoo, table
from support.sources import backfill, point_at

from zooaudit.store.integrity import defects

CHECKS = ["over_budget", "result_unfinished", "benchmark_failed"]
BUDGET = "[[budget]]\nmax = '20 s'"


def dated(**models):
    """Each model's values by night."""
    return table(
        *([row(name, "a", value, n, unit="s") for n, value in nights.items()] for name, nights in models.items())
    )


def value_last(model, *values):
    return "model,unit,measured_at,value" + "".join(f"\n{model},s,{night(n)},{value}" for n, value in enumerate(values))


THREE = {0: 1, 1: 2, 2: 3}
VERSIONS = {
    "name.csv": [dated(kept=THREE, typo={1: 99}), dated(kept=THREE, mended={1: 9})],
    "last.csv": [dated(cut={0: 1, 1: 2, 2: 99}), dated(cut={0: 1, 1: 2})],
    "back.csv": [dated(back=THREE), dated(back={0: 1, 2: 3}), dated(back=THREE)],
    "first.csv": [dated(whole=THREE, short=THREE), dated(whole=THREE, short={1: 2, 2: 3})],
    "rolling.csv": [dated(rolling={n: n + 1, n + 1: n + 2}) for n in range(3)],
    "newest.csv": [dated(idle={0: 1}, busy={n: n + 1}) for n in range(3)],
    "failed.csv": [dated(ran={0: 1, 1: ""}), dated(ran={0: 1})],
    "half.csv": [value_last("half", 25) + "\n", value_last("half", 25, 2), value_last("half", 25, 26, 2)],
    "ended.csv": [value_last("ended", 1) + "\n", value_last("ended", 1, 2), value_last("ended", 1, 2) + "\n"],
    "never.csv": [value_last("never", 1), value_last("never", 1, 2)],
    "cut.csv": [value_last("torn", 1, 2, 3) + "\n", value_last("torn", 1, 2)],
}


@pytest.fixture(scope="module")
def rewritten(tmp_path_factory, empty_warehouse):
    zoo = shared_zoo(tmp_path_factory, empty_warehouse)
    zoo.configure(BUDGET)
    for number in range(3):
        zoo.put_all({path: versions[number] for path, versions in VERSIONS.items() if number < len(versions)})
        zoo.audit(night(3 + number), mail=False, only=CHECKS)
    return zoo


def points(zoo):
    return dict(zoo.rows("SELECT model, list(value ORDER BY measured_at) FROM points GROUP BY model"))


def test_what_a_table_no_longer_states_is_withdrawn_unless_it_rolled_out(rewritten):
    assert points(rewritten) == {
        **{name: [1, 2, 3] for name in ("kept", "back", "whole", "busy", "torn")},
        "mended": [9],
        "cut": [1, 2],
        "short": [2, 3],
        "rolling": [1, 2, 3, 4],
        "idle": [1],
        "ran": [1],
        "half": [25, 26],
        "ended": [1, 2],
        "never": [1, 2],
    }
    newest = {model: values[-1] for model, values in points(rewritten).items()}
    assert dict(rewritten.rows("SELECT model, last_value FROM series")) == newest


def test_withdrawn_results_take_their_findings_along_and_a_half_written_line_is_no_recovery(rewritten):
    assert rewritten.rows("SELECT check_name, path FROM findings ORDER BY ALL") == [
        ("over_budget", "half.csv"),
        ("result_unfinished", "cut.csv"),
        ("result_unfinished", "half.csv"),
    ]


def test_working_it_all_out_again_gives_the_same_points(rewritten):
    before = points(rewritten)
    rewritten.configure(BUDGET + "\n[aliases.model]\nunused = 'other'")
    rewritten.audit(mail=False, only=CHECKS)
    assert points(rewritten) == before


def by_model(nights):
    return dated(**{f"net{n}": {at: n + at / 100 + 1 for at in range(nights)} for n in range(5)})


def test_a_table_that_is_sorted_again_stores_only_what_is_new(zoo):
    for nights in (10, 11):
        zoo.put("r.csv", by_model(nights))
        zoo.audit(night(nights), mail=False, only=CHECKS)
    zoo.put("r.csv", by_model(11) + row("net0", "a", 7, 11, unit="s"))
    zoo.put("copy.csv", by_model(11))
    zoo.audit(night(12), mail=False, only=CHECKS)
    assert zoo.column("SELECT rows_landed FROM runs ORDER BY run_id") == [50, 5, 1]
    assert zoo.one("SELECT count(*) FROM store.measurement_rows") == zoo.one("SELECT count(*) FROM points") == 56
    for view, count in ("measurements", "count(*)"), ("measurement_summaries", "sum(results)"):
        assert zoo.rows(f"SELECT path, {count} FROM {view} GROUP BY ALL ORDER BY ALL") == [
            ("copy.csv", 55),
            ("r.csv", 56),
        ]
    assert not list(defects(zoo.con, ["measurement_rows"]))


def test_a_backfill_stores_growing_tables_linearly(zoo, repository):
    for nights in range(1, 9):
        appended = table([row(f"log{n}", "a", n + 1, at) for at in range(nights) for n in range(5)])
        repository.commit({"appended.csv": appended, "sorted.csv": by_model(nights)})
    backfill(point_at(zoo, repository.url), only=CHECKS)
    for name in ("store.measurement_rows", "measurements", "points"):
        assert zoo.one(f"SELECT count(*) FROM {name}") == 2 * 5 * 8
