"""Applies the config to one path: its settings, its identity, its date and its lineage."""

import json
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from zooaudit.config.patterns import Pattern, globs, natural_key, pattern
from zooaudit.config.settings import Config, SourceConfig
from zooaudit.core.files import Place

OUTSIDE_LINEAGE = frozenset({"date", "version", "runtime_version", "host", "_"})
SETTINGS = frozenset({"model", "device", "runtime", "metric", "unit"})


def settings_for(config: Config, source: SourceConfig, path: str) -> dict[str, Any]:
    """The `[[artifact]]` blocks that match, a later one winning key by key, over what the path pattern captures."""
    found = _match(source, path)
    captures = found[1].groupdict() if found else {}
    settings: dict[str, Any] = {key: captures[key] for key in ("metric", "unit") if captures.get(key)}
    if source.timezone != "UTC":
        settings["timezone"] = source.timezone
    for block in config.artifacts:
        if _applies(block, source, path):
            settings = merged(settings, block)
    return settings | {name: given for name, given in _about_results(config, source, path).items() if given}


def _applies(block: Mapping[str, Any], source: SourceConfig, path: str) -> bool:
    return block.get("source", source.name) == source.name and bool(globs(block["match"]).fullmatch(path))


def _about_results(config: Config, source: SourceConfig, path: str) -> dict[str, Any]:
    """Only the keys that change a file's rows, since it is read again when these change."""
    spellings = {path, re.sub(r"\.\w+$", lambda extension: extension[0].lower(), path)}
    blocks = [block for block in config.results if any(_applies(block, source, each) for each in spellings)]
    metrics = [block for block in config.metrics if block.keys() & {"unit", "higher_is_better"}]
    return {
        "results": [{key: part for key, part in block.items() if key not in ("match", "source")} for block in blocks],
        "metrics": [
            {key: part for key, part in block.items() if key not in ("kind", "min_change")} for block in metrics
        ],
        "units": config.units,
    }


def merged(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """`over` wins key by key; the settings of checks are merged to the single parameter."""
    result = {**under, **over}
    if "checks" in under and "checks" in over:
        names = {**under["checks"], **over["checks"]}
        result["checks"] = {name: {**under["checks"].get(name, {}), **over["checks"].get(name, {})} for name in names}
    return result


def place(config: Config, source: SourceConfig, path: str) -> Place:
    settings = settings_for(config, source, path)
    rule, lineage, dated_at, captures = None, path, None, {}
    if found := _match(source, path):
        matched, match, dated_at = found
        captures = {name: text for name, text in match.groupdict().items() if text is not None}
        rule, lineage = matched.text, _lineage(match, config.renames)
    labels = {name: text for name, text in captures.items() if "__" not in name}
    labels = {name: labels[name] for name in labels.keys() - OUTSIDE_LINEAGE - SETTINGS} | settings.get("labels", {})
    target = settings.get("runtime")
    return Place(
        source.name,
        path,
        lineage,
        rule,
        dated_at,
        captures.get("version"),
        natural_key(captures["version"]) if "version" in captures else None,
        settings.get("model", captures.get("model")),
        settings.get("device", captures.get("device")),
        captures.get("runtime") or labels.pop("runtime", None),
        captures.get("runtime_version"),
        captures.get("host"),
        ",".join(f"{name}={text}" for name, text in sorted(labels.items())) or None,
        settings.get("owners", []),
        target,
        settings.get("custom_ops", []),
        settings["cadence_days"] * 86400 if "cadence_days" in settings else None,
        json.dumps(settings["checks"], sort_keys=True) if "checks" in settings else None,
    )


def _match(source: SourceConfig, path: str) -> tuple[Pattern, re.Match[str], datetime | None] | None:
    """The first pattern that matches, with a date that exists."""
    for candidate in map(pattern, source.patterns):
        if match := candidate.regex.fullmatch(path):
            written = match.groupdict().get("date")
            try:
                return candidate, match, candidate.date(written, source.timezone) if written else None
            except ValueError:
                continue
    return None


def _lineage(match: re.Match[str], aliases: Mapping[str, Mapping[str, str]]) -> str:
    pieces, done = [], 0
    for start, end, group in sorted((*match.span(name), name) for name in match.groupdict()):
        if start >= done:
            name, text = re.sub(r"__\d+$", "", group), match[group]
            neutral = f"{{{name}}}" if name in OUTSIDE_LINEAGE else aliases.get(name, {}).get(text, text)
            pieces += [match.string[done:start], neutral]
            done = end
    return "".join(pieces) + match.string[done:]
