"""`zooaudit init`: looks at a zoo's files, and proposes path patterns and mappings for them."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from zooaudit.audit import path_patterns
from zooaudit.audit.init_results import Block, Preview, Results
from zooaudit.audit.path_patterns import Proposal
from zooaudit.config.settings import SourceConfig
from zooaudit.core.errors import UsageError
from zooaudit.reading.identify import Identity
from zooaudit.sources import open_source
from zooaudit.sources.base import SourceError
from zooaudit.subjects import readers

MOST_FILES = 20_000


class Survey(NamedTuple):
    files: int
    sampled: bool
    formats: dict[str, int]
    patterns: list[Proposal]
    graphs: list[str]
    blocks: list[Block]
    previews: list[Preview]
    unread: dict[str, str]
    """Files whose numbers are not understood even with the blocks, each with the reason."""


def survey(settings: SourceConfig, scratch: Path) -> Survey:
    source = open_source(settings, scratch)
    try:
        entries = {entry.path: entry for entry in source.list() if not entry.problem}
    except SourceError as error:
        raise UsageError(f"There is no zoo to look at: {error}.") from None
    results = Results(source, entries)
    found = {path: results.identify(path) for path in sorted(entries)[:: len(entries) // MOST_FILES + 1]}
    # A profiler writes tables beside its profile, and those are read with it.
    profile_folders = {path.rpartition("/")[0] for path, each in found.items() if _kind(each) == "profile"}
    unread = [path for path in _unread(found) if path.rpartition("/")[0] not in profile_folders]
    results.propose(unread)
    found |= {path: results.identify(path) for path in unread}

    kinds = {path: kind for path, each in found.items() if (kind := _kind(each))}
    graphs = [path for path, kind in kinds.items() if kind == "graph"]
    models = {re.split(r"-symbol|\.(?!\d)", path.rpartition("/")[2])[0] for path in graphs}
    measured = {path for path, kind in kinds.items() if kind in ("benchmark", "profile")}
    families: list[list[str]] = []
    for wanted in ("benchmark", "profile"):  # apart, or their file names would be taken for a label
        paths = (path for path in measured if kinds[path] == wanted)
        families += path_patterns.families(paths, lambda path: results.layout(path, found[path]))
    previews = [results.preview(family, found) for family in families]
    contents = [(family, each.contents) for family, each in zip(families, previews, strict=True)]
    proposals = [*path_patterns.for_others(kinds.keys() - measured), *path_patterns.for_results(contents, models)]
    unknown = [path for path, each in found.items() if not each.format and path not in unread]
    left_out = results.left_out([path for path in unknown if path.rpartition("/")[0] not in profile_folders])
    return Survey(
        len(entries),
        len(entries) >= MOST_FILES,
        dict(Counter(each.format for each in found.values() if each.format).most_common()),
        path_patterns.in_order(proposals),
        graphs,
        results.blocks,
        sorted((each for each in previews if each.metrics or each.remarks), key=lambda each: -each.files),
        {path: reason for path, reason in _unread(found).items() if path in unread} | left_out,
    )


def _kind(identity: Identity) -> str | None:
    return readers()[identity.format].kind if identity.format else None


def _unread(found: dict[str, Identity]) -> dict[str, str]:
    problems = {path: each.problem for path, each in found.items() if each.problem}
    return {path: problem.message for path, problem in problems.items() if problem.code == "not_understood"}
