"""Files that give one series different values for the same time are never pooled."""

from datetime import timedelta

import pytest
from support.series import night, shared_zoo
from support.sources import twin

PATTERNS = """patterns = ['v{version}/r.csv', 'snapshots/{date}.csv', 'repeats/{_}.csv', 'rt-{runtime_version}/*']"""
CHECKS = ["over_budget"]
POINTS = "SELECT series_id, model, variant, measured_at, value FROM points ORDER BY ALL"


def dated(model, values):
    lines = (f"{model},{value},s,{night(n)}\n" for n, value in values.items())
    return "model,value,unit,measured_at\n" + "".join(lines)


def at(model, n, *results):
    """Results of night `n`, each as its minute and its value."""
    lines = (f"{model},{value},s,{night(n) + timedelta(minutes=minute)}\n" for minute, value in results)
    return "model,value,unit,measured_at\n" + "".join(lines)


def minutes_apart(n):
    day, files = night(n).date(), {}
    for value, name in enumerate(("pixel", "rpi", "server"), 1):
        files[f"farm/{day}/{name}/job-{n}{value}.csv"] = at("farm", n, (value, value))
        files[f"builds/{n}{value}/r.csv"] = at("builds", n, (value, value))
        files[f"hours/{day}/0{value}-00/r.csv"] = at("hours", n, (value, value))
        files[f"tries/{day}/run{value}.csv"] = at("tries", n, (value, value))
    files["builds/latest/r.csv"] = at("builds", n, (3, 3))
    for value in 1, 2:
        nights = (at("late", each, (value, value)).split("\n")[1] + "\n" for each in range(n + 1))
        files[f"rt-{value}/late.csv"] = at("late", n) + "".join(nights)
    return files


def changing_columns(n):
    """The second night has both modes, and each other night has one. Only the first has a retry."""
    day, head = night(n).date(), "model,value,unit,measured_at,Set Up,batch\n"
    modes = [["eco"], ["eco", "max"], ["max"], ["eco", "max"]][n]
    jobs = [f"j{n}", "retry"] if n == 0 else [f"j{n}"]
    metric = "Latency" if n % 2 == 0 else "latency"
    return {
        f"gaps/{day}.csv": head + "".join(f"gaps,{1 + (name == 'max')},s,{night(n)},{name},8\n" for name in modes),
        f"retry/{day}.csv": head + "".join(f"retry,1,s,{night(n)},{name},\n" for name in jobs),
        f"case/{day}.csv": f"model,metric,value,unit,measured_at\ncase,{metric},{n + 1},s,{night(n)}\n",
    }


def files_of(n):
    """What night `n` writes."""
    day, so_far = night(n).date(), range(n + 1)
    files = {f"{name}/r.csv": dated("folders", dict.fromkeys(so_far, value)) for name, value in (("a", 1), ("b", 2))}
    files[f"nightly/{day}/pixel.csv"] = dated("nightly", {n: 1})
    if n != 2:
        files[f"nightly/{day}/rpi_{day}.csv"] = dated("nightly", {n: 2})
    files["old.csv"] = dated("joined", dict.fromkeys(so_far, 1))
    if n >= 2:
        files["new.csv"] = dated("joined", dict.fromkeys(range(2, n + 1), 2))
    files[f"snapshots/{day}.csv"] = dated("snapshots", dict.fromkeys(so_far, 1) | {0: 9 if n < 2 else 1})
    files |= {f"repeats/{n}-{value}.csv": dated("repeats", {n: value}) for value in (1, 2, 9)}
    files |= {f"rt-{value}/sides.csv": dated("sides", dict.fromkeys(so_far, value)) for value in (1, 2)}
    for model, names in ("jobs", [f"j{n}a", f"j{n}b"]), ("modes", ["eco", "boost"]):
        lines = "".join(f"{model},{value},s,{night(n)},{name}\n" for value, name in zip((1, 3), names, strict=True))
        files[f"{model}/{day}.csv"] = "model,value,unit,measured_at,Set Up\n" + lines
    files["rt-1/upgrade.csv"] = dated("upgrade", dict.fromkeys(so_far[:2], 1))
    if n:
        files["rt-2/upgrade.csv"] = dated("upgrade", dict.fromkeys(so_far[1:], 2))
    if n >= 2:
        files["tall.csv"] = f"model,metric,value,unit,measured_at\ntall,LATENCY,1,s,{night(2)}\n"
    return files | minutes_apart(n) | changing_columns(n)


@pytest.fixture(scope="module")
def zoos(tmp_path_factory, empty_warehouse):
    """One that was audited nightly, and one that saw the same files at once."""
    nightly = shared_zoo(tmp_path_factory, empty_warehouse)
    nightly.configure(source=PATTERNS)
    once = twin(nightly, "once")
    for number in range(4):
        for zoo in nightly, once:
            zoo.put_all(files_of(number))
        nightly.audit(night(number), mail=False, only=CHECKS)
    once.audit(night(3), mail=False, only=CHECKS)
    return nightly, once


def series_of(zoo, model):
    query = "SELECT variant, list(value ORDER BY measured_at) FROM points WHERE model = ? GROUP BY variant"
    return dict(zoo.rows(query, model))


@pytest.mark.parametrize(
    ("model", "series"),
    [
        ("folders", {"file=a": [1] * 4, "file=b": [2] * 4}),
        ("nightly", {"file=pixel.csv": [1] * 4, "file=rpi_*.csv": [2] * 3}),
        ("joined", {None: [1] * 4, "file=new.csv": [2] * 2}),
        ("snapshots", {None: [1] * 4}),
        ("repeats", {None: [2] * 4}),
        ("sides", {"file=1": [1] * 4, "file=2": [2] * 4}),
        ("jobs", {None: [2] * 4}),
        ("modes", {"set_up=eco": [1] * 4, "set_up=boost": [3] * 4}),
        ("upgrade", {None: [1, 2, 2, 2]}),
        ("farm", {"file=pixel": [1] * 4, "file=rpi": [2] * 4, "file=server": [3] * 4}),
        ("late", {"file=1": [1] * 4, "file=2": [2] * 4}),
        ("builds", {None: [1, 2, 3] * 4}),
        ("hours", {None: [1, 2, 3] * 4}),
        ("tries", {None: [1, 2, 3] * 4}),
        ("gaps", {"batch=8,set_up=eco": [1] * 3, "batch=8,set_up=max": [2] * 3}),
        ("retry", {"set_up=j0": [1], "set_up=retry": [1], None: [1] * 3}),
    ],
)
def test_files_that_disagree_are_told_apart_by_their_paths(zoos, model, series):
    assert series_of(zoos[0], model) == series


def test_a_metric_keeps_the_letter_case_that_its_own_series_had_first(zoos):
    query = "SELECT model, metric, count(*) FROM points WHERE model IN ('case', 'tall') GROUP BY ALL ORDER BY ALL"
    assert zoos[0].rows(query) == [("case", "Latency", 4), ("tall", "LATENCY", 1)]


def test_nightly_runs_and_one_run_agree_and_so_do_the_views(zoos):
    nightly, once = zoos
    assert nightly.rows(POINTS) == once.rows(POINTS)
    series, measured = (
        f"SELECT DISTINCT series_id, variant FROM {view} ORDER BY ALL" for view in ("series", "measurements")
    )
    assert nightly.rows(series) == nightly.rows(measured) == once.rows(measured)


def test_undated_releases_are_a_point_each_and_undated_folders_a_series_each(zoo):
    zoo.configure(source=PATTERNS)
    for name, value in ("0.9", 3), ("0.10", 1), ("0.11", 2):
        zoo.put(f"v{name}/r.csv", f"model,metric,value,unit\nreleases,latency,{value},s\n")
        zoo.put(f"2031-01-0{value}/r.csv", f"model,metric,value,unit\nfolders,latency,{value},s\n")
    zoo.audit(mail=False, only=CHECKS)
    assert series_of(zoo, "releases") == {None: [3, 1, 2]}
    assert series_of(zoo, "folders") == {f"file=2031-01-0{value}": [value] for value in (1, 2, 3)}


def test_a_series_keeps_its_id_when_its_file_moves_and_when_a_rival_brings_an_older_past(zoo):
    zoo.put("a.csv", dated("net", {1: 9}))
    zoo.audit(night(2), mail=False, only=CHECKS)
    series_id = zoo.one("SELECT series_id FROM series")
    zoo.remove("a.csv")
    for files in {"b.csv": dated("net", {1: 9})}, {"b.csv": dated("net", {1: 1}), "c.csv": dated("net", {0: 5, 1: 5})}:
        zoo.put_all(files)
        zoo.audit(mail=False, only=CHECKS)
    assert zoo.rows("SELECT value FROM points WHERE series_id = ?", series_id) == [(1,)]
    assert series_of(zoo, "net") == {None: [1], "file=c.csv": [5, 5]}
