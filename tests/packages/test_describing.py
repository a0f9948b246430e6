"""What is kept of package files, and how licences are named and judged."""

import json

import pytest
from support.models import MIT, card, pointer, sha256, tokenizer

from zooaudit.packages import licenses
from zooaudit.packages.describing import describe
from zooaudit.packages.roles import role_of

PIECES = b"\n\x03\n\x01a" * 3 + b"\x12\x02\x18\x01"


def described(name, content):
    return describe(role_of(name), name, content.encode() if isinstance(content, str) else content)


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("config.json", '{"a": 1.0, "b": null, "transformers_version": "4"}', '\ufeff{\r\n "a": 1}'),
        ("config.json", '{"a": NaN}', '{"a": NaN}'.encode("utf-16")),
        ("config.yaml", "a: {b: 2}", "# a comment\na:\n  b: 2\n"),
        ("tokenizer.json", '{"model": {"merges": ["a b"]}}', '{"model": {"merges": [["a", "b"]]}}'),
        ("vocab.txt", "a\nb\n", "a\r\nb"),
        ("README.md", card("mit"), "\ufeff" + card("'mit'", "Other words.").replace("\n", "\r\n")),
        ("LICENSE", "Our terms\nCopyright 2030 A\nDo not sell it.", "Our terms\nCopyright 2031 A\nDo not\nsell it."),
    ],
)
def test_layout_is_no_difference(name, one, other):
    assert described(name, one) == described(name, other)
    assert described(name, one).settings


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("tokenizer.json", tokenizer()[:60], "ends early"),
        ("config.json", '{"a": 1,, "b": 2}', "not valid JSON"),
        ("config.json", "[" * 5000 + "]" * 5000, "nested"),
        ("vocab.txt", "", "empty"),
        ("merges.txt", "<!DOCTYPE html><html>404</html>", "web page"),
        ("spiece.model", PIECES[:12], "ends early"),
        ("spiece.model", PIECES[:10], "ends early"),
        ("README.md", "---\nlicense: [mit\n---\n", "not valid YAML"),
    ],
)
def test_damage_is_named(name, content, cause):
    assert cause in described(name, content).problem


def test_vocabularies_are_counted_and_secrets_left_out():
    assert described("tokenizer.json", tokenizer(300)).entries == 300
    assert described("spiece.model", PIECES).entries == 3
    config = json.dumps({"hf_token": "s3cret", "hub": {"api_key": "s3cret"}, "pad_token": "<pad>", "odd": "\ud800"})
    assert described("config.json", config).settings == {"pad_token": '"<pad>"', "odd": '"\\ud800"'}
    assert described("tokenizer.json", pointer(b"x")).sha256 == sha256(b"x")


@pytest.mark.parametrize(
    ("name", "content", "stated"),
    [
        ("README.md", card("other\nlicense_name: llama3"), "llama3"),
        ("README.md", card("[mit, cc-by-4.0]"), "mit AND cc-by-4.0"),
        ("README.md", card("unknown"), None),
        ("README.md", "# A model\n\n---\nlicense: mit\n---\n", None),
        ("README.md", "---\n# A title between rules\n", None),
        ("LICENSE", MIT, "MIT"),
        ("LICENSE", MIT + "It is for non-commercial use.", "MIT with added limits"),
        ("LICENSE.txt", "   Apache License\n   Version 2.0, January 2004\n", "Apache-2.0"),
        ("LICENSE.md", "# Attribution-NonCommercial 4.0 International\n", "CC-BY-NC-4.0"),
        ("COPYING", "SPDX-License-Identifier: bsd-3-clause\n", "BSD-3-Clause"),
    ],
)
def test_licences(name, content, stated):
    found = described(name, content)
    assert (found.problem, found.settings.get("license")) == (None, stated)


def test_a_policy_compares_spdx_ids_and_expressions():
    allowed = ["Apache-2.0", "MIT", "GPL-3.0-only", "Llama3"]
    passing = ["apache-2.0", "Apache License, Version 2.0", "gpl-3.0", "llama3", "mit AND (cc-by-4.0 OR apache-2.0)"]
    failing = ["mit-0", "llama3.1", "mit AND cc-by-nc-4.0", "MIT with added limits", "gpl-3.0+", "other"]
    assert [each for each in passing + failing if licenses.is_allowed(each, allowed)] == passing
