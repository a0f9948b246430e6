"""Packages and licences over three nights."""

import json

import pytest
from support.models import MIT, card, encoder, tokenizer
from support.series import shared_zoo

CHECKS = ["package_damaged", "package_changed", "package_contradicts", "license_changed", "license_refused"]
CONFIG = {"audio": {"sample_rate": 22050}, "vocab_size": 16}
PACKAGE = {"model.onnx": encoder(), "README.md": card("mit"), "config.json": json.dumps(CONFIG)}
PACKAGE |= {"tokenizer.json": tokenizer()}
EDITS = {
    "cut/tokenizer.json": tokenizer()[:50],
    "reworded/README.md": card("MIT", "New words."),
    "reworded/config.json": json.dumps(CONFIG, indent=4, sort_keys=True),
    "reworded/LICENSE": MIT,
    "resampled/config.json": json.dumps(CONFIG | {"audio": {"sample_rate": 16000}}),
    "restored/config.json": "{}",
    "relicensed/README.md": card("cc-by-nc-4.0"),
    "grown/tokenizer.json": tokenizer(17),
    "flat/README.md": "---\ntitle: [broken\n---\n",
    "flat/config.json": "{",
    "flat/b.onnx": encoder(metadata={"license": "mit"})[:500],
}


def messages(zoo):
    query = "SELECT check_name || ' ' || path, message FROM findings WHERE severity <> 'note'"
    return dict(zoo.rows(query))


@pytest.fixture(scope="module")
def nights(tmp_path_factory, empty_warehouse):
    zoo = shared_zoo(tmp_path_factory, empty_warehouse)
    zoo.configure("[policy]\nlicenses = ['MIT']\n[[artifact]]\nmatch = 'cut/*.onnx'\nowners = ['cut@example.org']")
    for name in ("cut", "gone", "reworded", "resampled", "restored", "relicensed", "grown", "removed"):
        zoo.put_all(PACKAGE, f"{name}/")
    zoo.put_all({"a.onnx": encoder(), "b.onnx": encoder(metadata={"license": "mit"}), "config.json": "{}"}, "flat/")
    zoo.audit(only=CHECKS, mail=False)
    found = [messages(zoo)]
    zoo.put_all(EDITS)
    for path in ("gone/tokenizer.json", *(f"removed/{name}" for name in PACKAGE)):
        zoo.remove(path)
    zoo.audit(only=CHECKS, mail=False)
    found.append(messages(zoo))
    for path in ("resampled/config.json", "gone/tokenizer.json", "relicensed/model.onnx"):
        query = "SELECT incident_id FROM findings WHERE path = ? AND check_name <> 'license_refused'"
        zoo.decide(zoo.one(query, path), "accepted")
    zoo.put("restored/config.json", PACKAGE["config.json"])
    zoo.audit(only=CHECKS, mail=False)
    return zoo, [*found, messages(zoo)]


def test_the_first_night_finds_only_what_the_policy_refuses(nights):
    assert nights[1][0] == {"license_refused flat/a.onnx": "a states no licence, and the policy asks for one"}


def test_each_fault_is_told_and_nothing_else(nights):
    found = dict(nights[1][1])
    assert found.pop("package_damaged cut/tokenizer.json").startswith("this tokenizer file of cut cannot be used: the")
    assert found == nights[1][0] | {
        "package_damaged gone/tokenizer.json": "this tokenizer file of gone is gone",
        "package_changed resampled/config.json": "audio.sample_rate is now 16000, was 22050",
        "package_changed restored/config.json": (
            "audio.sample_rate is no longer set, and was 22050; vocab_size is no longer set, and was 16"
        ),
        "package_changed grown/tokenizer.json": "model.vocab.word16 is now 16, and was not set",
        "package_contradicts grown/tokenizer.json": "its vocabulary is 17, and grown/model.onnx has 16 embedding rows",
        "license_changed relicensed/model.onnx": (
            "the licence is now cc-by-nc-4.0 (relicensed/README.md); it was mit (relicensed/README.md)"
        ),
        "license_refused relicensed/model.onnx": (
            "relicensed has the licence cc-by-nc-4.0 (relicensed/README.md), which the policy does not allow"
        ),
    }


def test_a_change_stands_until_it_is_accepted_or_undone(nights):
    assert nights[1][1].keys() - nights[1][2].keys() == {
        "package_changed resampled/config.json",
        "package_changed restored/config.json",
        "package_damaged gone/tokenizer.json",
        "license_changed relicensed/model.onnx",
    }


def test_the_owner_of_a_model_owns_its_package(nights):
    query = "SELECT check_name FROM store.finding_owners WHERE owners = ['cut@example.org']"
    assert nights[0].column(query) == ["package_damaged"]
