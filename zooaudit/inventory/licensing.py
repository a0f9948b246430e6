"""Finds the licence of a variant: in its package, in its own file, or else in a folder above it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from zooaudit.inventory.layout import folder_of, folders_above, name_of
from zooaudit.packages import licenses
from zooaudit.packages.rows import PackageFile


class Statement(NamedTuple):
    license: str
    origin: str
    text: str | None = None
    """A hash of a licence's words, if we do not know which licence they are."""

    @property
    def key(self) -> str:
        return self.text or licenses.comparable(self.license)

    def __str__(self) -> str:
        return f"{self.license} ({self.origin})"


class Statements:
    """What the cards and LICENSE files of one source state."""

    def __init__(self, files: Mapping[str, PackageFile]) -> None:
        self._in_folder: dict[str, list[Statement]] = defaultdict(list)
        for path, file in sorted(files.items(), key=lambda pair: (pair[1].role != "card", pair[0])):
            if file.role in ("card", "license") and (name := file.settings.get("license")):
                self._in_folder[folder_of(path)].append(Statement(name, path, file.settings.get("wording")))

    def of(self, path: str, package: Collection[str], own_keys: Mapping[str, str]) -> list[Statement]:
        """The first is its licence. A name is preferred to the text of a licence that we do not know."""
        above = [self._in_folder[folder] for folder in folders_above(path)]
        stated = [each for some in above for each in some if each.origin in package]
        stated += _in_file(path, own_keys)
        return sorted(stated or next(filter(None, above), []), key=lambda each: each.text is not None)


def refused(stated: Sequence[Statement], allowed: Collection[str]) -> list[str]:
    """An unknown text is taken for the wording of the licence beside it, unless SPDX knows that one."""
    is_explained = any(not each.text and not licenses.spdx(each.license) for each in stated)
    judged = [each for each in stated if not (each.text and is_explained)]
    # LICENSE-MIT beside LICENSE-APACHE offers a choice.
    choices = [each for each in judged if name_of(each.origin).upper().startswith(("LICENSE-MIT", "LICENSE-APACHE"))]
    if any(licenses.is_allowed(each.license, allowed) for each in choices):
        judged = [each for each in judged if each not in choices]
    return [str(each) for each in judged if not licenses.is_allowed(each.license, allowed)]


def _in_file(path: str, keys: Mapping[str, str]) -> Iterator[Statement]:
    for key, value in sorted(keys.items()):
        if key.lower().endswith("name") or "base_model" in key or "dataset" in key:
            continue
        if len(value) > licenses.LONGEST_NAME or "\n" in value.strip():
            name, words = licenses.of_text(value)
            yield Statement(name, f"{key} in {path}", words)
        elif stated := licenses.of_keys(value, keys.get(f"{key}.name") or keys.get(f"{key}_name")):
            yield Statement(stated, f"{key} in {path}")
