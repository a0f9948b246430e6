import glob
from datetime import datetime
from pathlib import Path

import pytest

from zooaudit.config.patterns import globs, natural_key
from zooaudit.config.places import place, settings_for
from zooaudit.config.settings import Config, SourceConfig


def placed(path, *patterns, timezone="UTC", **config):
    return place(Config(Path(), **config), SourceConfig(name="zoo", url="", patterns=patterns, timezone=timezone), path)


@pytest.mark.parametrize(
    ("text", "path", "expected"),
    [
        ("vision/**", "vision/a/b.json", True),
        ("vision", "vision/a.json", True),
        ("vision", "visions/a.json", False),
        ("*.log", "a/b.log", False),
        ("**/*.log", "b.log", True),
        ("run[!0-4]/?", "run7/x", True),
        ("run[!0-4]/?", "run3/x", False),
        (glob.escape("Pixel [8] (Pro)/{a}*.csv"), "Pixel [8] (Pro)/{a}*.csv", True),
    ],
)
def test_globs(text, path, expected):
    assert bool(globs((text,)).fullmatch(path)) is expected


def test_captures_give_identity_and_the_lineage_keeps_all_but_date_and_context():
    found = placed(
        "n/2031-03-04/Galaxy S24 (Ultra)/ncnn-2030/int8/net/r.csv",
        "n/{date}/{device}/{runtime}-{runtime_version}/{precision}/{model}/**",
    )
    assert (found.device, found.model, found.runtime, found.labels) == (
        "Galaxy S24 (Ultra)",
        "net",
        "ncnn",
        "precision=int8",
    )
    assert (found.dated_at, found.runtime_version) == (datetime(2031, 3, 4), "2030")
    assert found.lineage == "n/{date}/Galaxy S24 (Ultra)/ncnn-{runtime_version}/int8/net/r.csv"


@pytest.mark.parametrize(
    ("path", "pattern", "expected"),
    [
        ("20310304/a", "{date}/*", datetime(2031, 3, 4)),
        ("2031/03/04/a", "{date}/*", datetime(2031, 3, 4)),
        ("p__2031-03-04_09-30-05.json", "p__{date}.json", datetime(2031, 3, 4, 0, 30, 5)),
        ("2031-03-04T09:30Z/a", "{date}/*", datetime(2031, 3, 4, 9, 30)),
        ("04.03.2031/a", "{date:%d.%m.%Y}/*", datetime(2031, 3, 4)),
        ("2031-03-04-test/a", "{date}(-test)?/*", datetime(2031, 3, 4)),
        ("x2031-03-04", r"re:x(?P<date>.+)", datetime(2031, 3, 4)),
        ("2031-13-39/a", "{date}/*", None),
    ],
)
def test_dates(path, pattern, expected):
    assert placed(path, pattern, timezone="Asia/Tokyo").dated_at == expected


def test_the_first_pattern_wins_and_a_date_may_recur():
    found = placed("2031-03-04/r_20310304.csv", "{date}/r_{date}.csv", "{device}/**")
    assert (found.lineage, found.device, found.labels) == ("{date}/r_{date}.csv", None, None)


def test_an_alias_carries_a_lineage_across_a_rename():
    assert placed("old/a.log", "{device}/*", aliases={"device": {"old": "new"}}).lineage == "new/a.log"


def test_versions_sort_naturally():
    ordered = ["0.03", "0.9", "0.10", "2.0rc1", "2.0", "2.0.1", "10"]
    backwards = ordered[::-1]
    assert sorted(backwards, key=natural_key) == ordered


def test_a_later_block_wins_key_by_key():
    blocks = (
        {"match": ("**",), "owners": ["a@x"], "unit": "ms", "checks": {"c": {"severity": "note", "threshold": 1}}},
        {"match": ("v/**",), "unit": "us", "checks": {"c": {"threshold": 2}}},
        {"match": ("**",), "source": "other", "unit": "ns"},
    )
    settings = settings_for(Config(Path(), artifacts=blocks), SourceConfig(name="zoo", url=""), "v/r.csv")
    assert (settings["owners"], settings["unit"]) == (["a@x"], "us")
    assert settings["checks"] == {"c": {"severity": "note", "threshold": 2}}
