"""Decides which files lead an artifact and which are read with them.

A reader finds companions in two ways. `Reader.companions` gives the names of files that may lie beside the lead file.
`Reader.named` gives the files that it needs, from what it says in its content; those may lie in a subfolder.
"""

import posixpath
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from zooaudit.core.files import File
from zooaudit.reading import lfs
from zooaudit.reading.input import Absence
from zooaudit.subjects import readers


class Lead(NamedTuple):
    companions: dict[str, File]
    """By role. The role of a named file is its name as the lead file gives it."""
    absent: dict[str, Absence]
    """The named files that cannot be read with it."""


def named_paths(path: str, names: Iterable[str] | None) -> dict[str, str]:
    """By name. A name that leads out of the lead file's folder has no path."""
    folder = path[: path.rfind("/") + 1]
    tidied = {name: posixpath.normpath(name) for name in names or ()}
    return {name: folder + each for name, each in tidied.items() if each.split("/")[0] not in ("", "..")}


def companion_paths(path: str, format_id: str | None, names: Iterable[str] | None = None) -> list[str]:
    """Where the companions would be of a lead file in that format, which names these files."""
    siblings = [f"{each}{packed}" for each in _siblings(path, format_id).values() for packed in ("", ".gz")]
    return [*siblings, *named_paths(path, names).values()] if names else siblings


def pair(
    files: Mapping[str, File], is_rejected: Callable[[File], bool], is_excluded: Callable[[str], bool]
) -> tuple[dict[str, Lead], dict[str, str]]:
    """The lead files by path, and for each companion the path of its lead file.

    Shards name each other. An index, which nothing names, takes them all; without one, the first shard does.
    """
    named = {other for file in files.values() for other in named_paths(file.path, file.named).values()}
    leads: dict[str, Lead] = {}
    lead_of: dict[str, str] = {}
    for path in sorted(files, key=lambda path: (path in named, path)):
        file = files[path]
        if not (file.format and file.sha256) or path in lead_of or is_rejected(file):
            continue
        lead = leads[path] = Lead({}, dict.fromkeys(file.named or (), Absence.OUTSIDE))
        for name, place in named_paths(path, file.named).items():
            if place in files and files[place].sha256:
                lead.companions[name] = files[place]
                del lead.absent[name]
            elif place in files:
                lead.absent[name] = Absence.UNREADABLE
            else:
                lead.absent[name] = Absence.EXCLUDED if is_excluded(place) else Absence.MISSING
        for role, place in _siblings(path, file.format).items():
            other = files.get(place) or files.get(f"{place}.gz")
            if other and other.sha256 and not other.format and (not is_rejected(other) or _may_point(file, other)):
                lead.companions[role] = other
        for other in lead.companions.values():
            # A file of another format stays an artifact, so that naming it cannot hide it from its own checks.
            if other.format in (None, file.format) and other.path not in leads and not is_rejected(other):
                lead_of[other.path] = path
    return leads, lead_of


def _may_point(lead: File, other: File) -> bool:
    """A graph's reader has to learn that its weights are a Git LFS pointer, or it would say that the model loads."""
    return readers()[str(lead.format)].kind == "graph" and other.size <= lfs.LONGEST_BYTES


def _siblings(path: str, format_id: str | None) -> dict[str, str]:
    reader = readers().get(format_id or "")
    if not reader or not reader.companions:
        return {}
    folder, slash, name = path.rpartition("/")
    return {role: f"{folder}{slash}{each}" for role, each in reader.companions(name.removesuffix(".gz")).items()}
