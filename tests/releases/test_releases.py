"""Releases, the changes between them, the digest and the bill of materials."""

import email
import email.policy
import hashlib
import json
from datetime import date, timedelta
from types import SimpleNamespace

import pytest
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from support.ncnn import text_of
from support.series import night, rows, table
from support.zoo import Zoo

import zooaudit
from zooaudit.alerts.document import as_markdown
from zooaudit.audit.releases.render import blocks
from zooaudit.cli import invoke

CHECKS = ["model_refused", "model_drift", "over_budget", "series_slower"]


def package(zoo, model, license="mit", layer="ReLU"):
    zoo.put(f"{model}/model.param", text_of("Input data 0 1 data 0=8 1=8 2=3", f"{layer} {model} 1 1 data out"))
    zoo.put(f"{model}/README.md", f"---\nlicense: {license}\n---\n# A model\n")


def results(**milliseconds):
    return "model,metric,value,unit\n" + "".join(f"{name},latency,{ms},ms\n" for name, ms in milliseconds.items())


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    zoo = Zoo(tmp_path_factory.mktemp("story"))
    zoo.configure("[mail]\ndigest_days = 7\n[[budget]]\nmetric = 'latency'\nmax = '20 ms'")
    where, seen = {"config": zoo.config_file}, SimpleNamespace(zoo=zoo)
    for model in ("fast", "slow", "gone", "edited"):
        package(zoo, model)
    zoo.put("edited/config.json", '{"sample_rate": 22050}')
    zoo.put("r.csv", results(fast=12, slow=10, edited=10))
    zoo.audit(only=CHECKS)
    seen.first = zooaudit.release("v1", **where)

    zoo.remove("gone/model.param")
    package(zoo, "broken", "Own terms", "Mystery")
    package(zoo, "edited", "MIT OR Apache-2.0", "Sigmoid")
    zoo.put("edited/config.json", '{"sample_rate": 16000}')
    zoo.put("r.csv", results(fast=6, slow=30, edited=10.5))
    zoo.audit(zoo.night + timedelta(days=7), only=CHECKS)
    edit = zoo.one("SELECT incident_id FROM findings WHERE check_name = 'model_drift'")
    zoo.decide(edit, "accepted", actor="keeper", reason="retrained")
    seen.refused = invoke(["release", "v2", "--config", str(zoo.config_file)])
    seen.names_after_refusal = zoo.column("SELECT name FROM releases")
    seen.second = zooaudit.release("v2", force=True, **where)
    seen.changes, seen.bom = zooaudit.changes("v1", "v2", **where), zooaudit.bom("v2", **where)

    package(zoo, "broken")
    package(zoo, "late")
    zoo.put("r.csv", results(fast=1, slow=10, edited=10))
    zoo.configure("[mail]\ndigest_days = 7\n[aliases.model]\nfast = 'quick'")
    zoo.audit(only=CHECKS)
    seen.where = where
    return seen


def test_a_release_is_refused_unless_forced_and_then_says_what_stood(story):
    assert (story.first["forced"], story.refused, story.names_after_refusal) == (False, 1, ["v1"])
    [(run_id, stood, who)] = story.zoo.rows("SELECT run_id, stood, released_by FROM releases WHERE forced")
    assert (run_id, len(stood), who) == (2, 2, story.second["released_by"])
    assert "broken/model.param" in stood[0] and "budget is at most 20 ms" in stood[1]


@pytest.mark.parametrize("name", ["v1", "2031-03-14", "", "a\nb"])
def test_a_name_that_is_taken_or_unclear_is_refused(story, name):
    with pytest.raises(zooaudit.UsageError):
        zooaudit.release(name, force=True, **story.where)


def test_changes_tell_all_that_differs(story):
    models = {model["model"]: model for model in story.changes["models"]}
    assert {name: model["change"] for name, model in models.items()} == {
        "broken": "added",
        "gone": "removed",
        "edited": "edited",
        "fast": None,
        "slow": None,
    }
    moves = {(name, move["effect"]) for name, model in models.items() for move in model["results"]}
    assert moves == {("fast", "better"), ("slow", "worse")}
    page = as_markdown([*blocks(story.changes)])
    for words in (
        "sample_rate from 22050 to 16000",
        "from mit to MIT OR Apache-2.0",
        "by keeper (retrained)",
        "Forced",
    ):
        assert words in page
    sheet = {row["model"]: row for row in story.changes["sheet"]["models"]}
    assert sheet["fast"]["sha256"] == hashlib.sha256((story.zoo.files / "fast/model.param").read_bytes()).hexdigest()
    assert (sheet["broken"]["errors"], sheet["slow"]["budgets_broken"], sheet["fast"]["budgets_kept"]) == (1, 1, 1)
    assert sheet["edited"]["warnings"] == 0 and "No result measures 1 model" in page


def test_later_runs_change_no_release(story):
    assert zooaudit.changes("v1", "v2", **story.where) == story.changes
    assert zooaudit.bom("v2", **story.where) == story.bom


def test_dates_and_now_are_ends_too(story):
    def added(*ends):
        return [each["model"] for each in zooaudit.changes(*ends, **story.where)["models"] if each["change"] == "added"]

    assert added("v2") == ["late", "quick"]
    assert "late" not in added(date(2031, 3, 2), "2031-03-08") and "broken" in added("2031-03-02", "2031-03-08")
    for ends in (("v2", "v1"), ("v3",)):
        with pytest.raises(zooaudit.UsageError, match=ends[0]):
            added(*ends)


def test_the_digest_comes_once_a_period_with_the_good_news(story):
    files = (story.zoo.warehouse / "outbox").glob("*.eml")
    mails = [email.message_from_bytes(file.read_bytes(), policy=email.policy.default) for file in files]
    [digest] = [mail for mail in mails if "Digest" in mail["Subject"]]
    assert "1 model added" in digest["Subject"] and "6 ms" in digest.get_content()


def test_the_bill_of_materials_fits_the_schema(story):
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(json.dumps(story.bom)) is None
    models = {model["name"]: model for model in story.bom["components"]}
    assert {name: model["licenses"] for name, model in models.items() if name != "slow"} == {
        "broken": [{"license": {"name": "Own terms"}}],
        "edited": [{"expression": "MIT OR Apache-2.0"}],
        "fast": [{"license": {"id": "MIT"}}],
    }
    metrics = models["fast"]["modelCard"]["quantitativeAnalysis"]["performanceMetrics"]
    assert metrics == [{"type": "latency", "value": "0.006 s"}]


def test_one_bad_night_moves_no_noisy_result(zoo):
    levels = {
        "hot_then": [10] * 11 + [14] + [10] * 12,
        "hot_now": [10] * 23 + [14],
        "recovered": [10] * 14 + [15] * 5 + [10] * 5,
        "slower": [10] * 11 + [14] + [10] * 6 + [12] * 6,
    }
    for nights, name in ((12, "v1"), (24, "v2")):
        zoo.put("r.csv", table(*(rows(model, model, each[:nights]) for model, each in levels.items())))
        zoo.audit(night(nights - 1), only=["series_slower"])
        zooaudit.release(name, config=zoo.config_file)
    for since in ("v1", night(11)):
        found = zooaudit.changes(since, config=zoo.config_file)
        [(model, move)] = [(each["model"], move) for each in found["models"] for move in each["results"]]
        assert (model, move["effect"], move["before"]) == ("slower", "worse", pytest.approx(0.01, rel=0.02))
        assert move["after"] == pytest.approx(zoo.one("SELECT level FROM series WHERE model = 'slower'"))
