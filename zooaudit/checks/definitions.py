"""Finds the checks and suites, ours and the user's, and reads what each says about itself."""

import difflib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from zooaudit import sql
from zooaudit.config.settings import Config
from zooaudit.core.errors import UsageError
from zooaudit.core.rows import SEVERITIES
from zooaudit.core.text import NOT_TEXT, to_text
from zooaudit.core.wording import nearest
from zooaudit.subjects import SUBJECTS

CATEGORIES = (
    *("validation", "expectation", "format_drift", "catalog_drift"),
    *("model_drift", "conformance", "regression", "coverage"),
)
HEADER_KEYS = ("title", "advice", "category", "severity", "params", "reads", "baseline", "compares", "grows")
KIND_GROUPS = {"results": ("benchmark", "profile"), "weights": ("graph", "checkpoint")}
"""Words for `reads` that stand for either of two kinds."""
SUITE_KEYS = ("title", "advice", "category", "severity", "reads", "view")


@dataclass(frozen=True)
class Check:
    name: str
    query: str = ""
    """For a suite: the FROM clause of its view."""
    title: str = ""
    category: str = "validation"
    severity: str = "warning"
    advice: str | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    reads: tuple[str, ...] = ()
    """The kinds of artifact that it reads, groups of them, or `any`. The first is the kind that it judges.

    The check runs when such a file or the config has changed. With no kinds, or with `$as_of`, it runs every time.
    """
    baseline: str | None = None
    """Which baseline `accept` moves to the current version. Findings then follow the lineage, not the path."""
    compares: str | None = None
    """A plural such as `graphs`. If it is set, the check's subjects count in the run's "compared N of M"."""
    grows_quietly: bool = False
    """Further findings join an open incident without a mail."""
    suite: Mapping[str, Any] | None = None
    error: str | None = None
    """Why its file cannot be used."""
    is_built_in: bool = False


def all_checks(config: Config) -> list[Check]:
    """A user's check replaces a built-in one of the same name. Settings for unknown ones are refused."""
    found = {name: built_in(name) for name in sql.folder("checks")}
    found |= {
        each.name: replace(each, is_built_in=True) for each in _in_folder(files("zooaudit.expectations"), ".json")
    }
    for folders, suffix in ((config.check_folders, ".sql"), (config.suite_folders, ".json")):
        found |= {check.name: check for folder in folders for check in _in_folder(folder, suffix)}
    for settings in (config.checks, *(block.get("checks", {}) for block in config.artifacts)):
        for name, values in settings.items():
            if name not in found:
                raise UsageError(f"{config.file}: there is no check `{name}`{nearest(name, found)}")
            known = {"enabled", "severity", *found[name].params}
            for key, value in values.items():
                if key not in known and not found[name].error:
                    raise UsageError(f"{config.file}: check `{name}` has no setting `{key}`{nearest(key, known)}")
                if (key == "enabled" and not isinstance(value, bool)) or (
                    key == "severity" and value not in SEVERITIES
                ):
                    wanted = "true or false" if key == "enabled" else f"one of {', '.join(SEVERITIES)}"
                    raise UsageError(f"{config.file}: `{key}` of check `{name}` must be {wanted}.")
                if isinstance(found[name].params.get(key), int | float) and isinstance(value, str):
                    raise UsageError(f"{config.file}: `{key}` of check `{name}` must be a number.")
    return list(found.values())


def built_in(name: str) -> Check:
    return replace(_check(name, sql.folder("checks")[name]), is_built_in=True)


def _in_folder(folder: Traversable, suffix: str) -> Iterator[Check]:
    if not folder.is_dir():
        raise UsageError(f"The folder {folder}, which the config names for checks or suites, does not exist.")
    for file in sorted(folder.iterdir(), key=lambda file: file.name):
        if file.name.endswith(suffix) and not file.name.startswith("."):
            stem = file.name.removesuffix(suffix)
            name = stem if suffix == ".sql" else f"expect_{stem}"
            try:
                saved = to_text(file.read_bytes())
            except OSError as error:
                yield Check(name, error=f"it cannot be read: {error}")
                continue
            if saved is None:
                yield Check(name, error=f"{NOT_TEXT}; save it as UTF-8")
            else:
                yield (_check if suffix == ".sql" else _suite)(name, saved.text.replace("\r\n", "\n"))


def _check(name: str, text: str) -> Check:
    keys = sql.header(text).keys
    comments = re.findall(r"\A\s*(?:--.*\s*)*", text)[0]
    written = re.findall(r"^[ \t]*-- ?(\w+) *[:=]", comments, re.MULTILINE)
    if error := _misspelt(written, HEADER_KEYS):
        return Check(name, error=error)
    if unread := next((key for key in written if key in HEADER_KEYS and key not in keys), None):
        return Check(name, error=f"its header must have `-- {unread}: value` in just that form, above any empty line")
    if keys.get("grows", "quietly") != "quietly":
        return Check(name, error=f"its header has the unknown word `{keys['grows']}`; did you mean `quietly`?")
    try:
        params = sql.defaults(text)
    except ValueError:
        return Check(name, error="its `params` line is not of the form `name = value, name = value`")
    return _described(
        name,
        keys,
        query=text,
        params=params,
        baseline=keys.get("baseline"),
        compares=keys.get("compares"),
        grows_quietly=keys.get("grows") == "quietly",
    )


def _suite(name: str, text: str) -> Check:
    stem = name.removeprefix("expect_")
    try:
        suite = json.loads(text)
        meta = {"category": "expectation", **(suite.get("meta") or {})}
        view = ".".join('"{}"'.format(word.replace('"', '""')) for word in meta.get("view", stem).split("."))
    except (ValueError, AttributeError, TypeError) as error:
        return Check(name, category="expectation", error=f"it is not a suite in JSON: {error}")
    if not suite.get("expectations"):
        return Check(name, category="expectation", error="it has no expectation")
    if typo := _misspelt(meta, SUITE_KEYS):
        return Check(name, category="expectation", error=typo)
    return _described(name, meta, query=f"FROM {view}", suite=suite)


def _misspelt(keys: Iterable[str], known: tuple[str, ...]) -> str | None:
    """A key that is almost a known one is a typo. Any other, such as `author`, is a comment."""
    for key in keys:
        if key not in known and (near := difflib.get_close_matches(key.lower(), known, 1, 0.8)):
            return f"its header has the unknown key `{key}`; did you mean `{near[0]}`?"
    return None


def _described(name: str, keys: Mapping[str, Any], **fields: Any) -> Check:
    reads = tuple(kind.strip() for kind in str(keys.get("reads", "")).split(",") if kind.strip())
    category, severity = keys.get("category", "validation"), keys.get("severity", "warning")
    for word, known in (
        (category, CATEGORIES),
        (severity, SEVERITIES),
        *((kind, (*SUBJECTS, *KIND_GROUPS, "any")) for kind in reads),
    ):
        if word not in known:
            return Check(name, error=f"its header has the unknown word `{word}`{nearest(str(word), known)}")
    return Check(
        name,
        title=keys.get("title", name),
        category=category,
        severity=severity,
        advice=keys.get("advice"),
        reads=reads,
        **fields,
    )
