"""Globs, and path patterns: globs with named captures such as `nightly/{date}/{device}/**`."""

import re
from datetime import datetime
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from zooaudit.core.times import utc

_TOKEN = re.compile(r"\*\*/|\*\*|\{(\w+)(?::((?:[^{}]|\{[\d,]+\})+))?\}|\[!?\]?[^\]]*\]|\([^()]*\)\?|.", re.S)
_WILD = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
DATE = r"\d{4}[-_./]?[01]\d[-_./]?[0-3]\d(?:[-_T ]?[0-2]\d[-_:.]?[0-5]\d(?:[-_:.]?[0-5]\d)?Z?)?"
_DIRECTIVES = {"%Y": r"\d{4}", "%b": "[A-Za-z]{3}", "%B": "[A-Za-z]+", "%z": r"(?:Z|[-+]\d\d:?\d\d)", "%j": r"\d{3}"}


class Pattern(NamedTuple):
    text: str
    regex: re.Pattern[str]
    date_format: str | None

    def date(self, written: str, zone: str) -> datetime:
        """A bare date is midnight UTC, so that it names the same night everywhere. ValueError if it is no date."""
        if self.date_format:
            moment, timed = datetime.strptime(written, self.date_format), "%H" in self.date_format
        else:
            digits = re.sub(r"\D", "", written)
            if len(digits) not in (8, 12, 14):
                raise ValueError(written)
            moment, timed = datetime.strptime(digits.ljust(14, "0"), "%Y%m%d%H%M%S"), len(digits) > 8
        local = timed and not moment.tzinfo and not written.endswith("Z")
        return utc(moment.replace(tzinfo=ZoneInfo(zone)) if local else moment)


@cache
def pattern(text: str) -> Pattern:
    """With `re:` in front, the rest is a regular expression with named groups. May raise `re.error`."""
    if text.startswith("re:"):
        return Pattern(text, re.compile(text[3:]), None)
    date_format = next((token[2] for token in _TOKEN.finditer(text) if token[1] == "date"), None)
    return Pattern(text, re.compile(_translate(text, set()), re.S), date_format)


@cache
def globs(texts: tuple[str, ...]) -> re.Pattern[str]:
    """Matches a whole path if one of the globs matches it, or a folder that it is in."""
    either = "|".join(_translate(text.removeprefix("./").rstrip("/"), None) for text in texts)
    return re.compile(f"(?:{either or '(?!)'})(?:/.*)?", re.S)


def may_match_inside(glob: str, folder: str) -> bool:
    """Whether `globs` can match a path in the folder."""
    for part, name in zip(glob.removeprefix("./").rstrip("/").split("/"), folder.split("/"), strict=False):
        if "**" in part:
            break
        if not globs((part,)).fullmatch(name):
            return False
    return True


def natural_key(version: str) -> str:
    """Text that sorts as versions do: 0.10 after 0.9, and 2.0rc1 before 2.0."""
    marked = re.sub(r"[-_.]?(?<![a-z])(dev|alpha|beta|pre|rc|a|b)(?=[\d.]|$)", r"!\1", version.lower())
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), marked) + "#"


def _translate(text: str, named: set[str] | None) -> str:
    """Turns a glob into a regular expression. `named` collects the names of captures; None allows no capture."""
    pieces = []
    for token in _TOKEN.finditer(text):
        piece, name = token[0], token[1]
        if piece in _WILD:
            pieces.append(_WILD[piece])
        elif piece[0] == "[" and len(piece) > 2:
            members = re.sub(r"([\\\[\]^&~|])", r"\\\1", piece[1:-1].removeprefix("!"))
            pieces.append(f"[^/{members}]" if piece[1] == "!" else f"[{members}]")
        elif named is None or len(piece) == 1:
            pieces.append(re.escape(piece))
        elif name:
            pieces.append(_capture(name, token[2], named))
        else:
            pieces.append(f"(?:{_translate(piece[1:-2], named)})?")
    return "".join(pieces)


def _capture(name: str, rule: str | None, named: set[str]) -> str:
    if name == "date":
        rule = re.sub(r"%.|.", _directive, rule) if rule else DATE
    # A repeated name is captured as `name__N`. It is left out of the lineage too, but the first one gives the value.
    group = f"{name}__{len(named)}" if name in named else name
    named.add(group)
    return f"(?P<{group}>{rule or '[^/]+'})"


def _directive(found: re.Match[str]) -> str:
    return _DIRECTIVES.get(found[0], r"\d\d?") if len(found[0]) == 2 else re.escape(found[0])
