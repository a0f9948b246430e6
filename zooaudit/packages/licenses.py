"""Names licences by their SPDX ids, which the `packaging` library knows, and holds them against a policy."""

import re
from collections.abc import Collection
from functools import lru_cache

from zooaudit.core.ids import digest

UNSTATED = frozenset({"", "unknown", "none", "null", "noassertion", "n/a"})
LONGEST_NAME = 120
TITLE_CHARACTERS = 600

# Each expression is for a text's words in lower case. The first that fits names the licence.
_BY_TITLE = {
    "Apache-2.0": r"apache license,? version 2\.0",
    "AGPL-3.0-only": r"gnu affero general public license version 3",
    "LGPL-3.0-only": r"gnu lesser general public license version 3",
    "LGPL-2.1-only": r"gnu lesser general public license version 2\.1",
    "GPL-3.0-only": r"gnu general public license version 3",
    "GPL-2.0-only": r"gnu general public license version 2",
    "MPL-2.0": r"mozilla public license,? version 2\.0",
    "CC-BY-NC-SA-4.0": r"attribution-noncommercial-sharealike 4\.0",
    "CC-BY-NC-ND-4.0": r"attribution-noncommercial-noderivatives 4\.0",
    "CC-BY-NC-4.0": r"attribution-noncommercial 4\.0",
    "CC-BY-SA-4.0": r"attribution-sharealike 4\.0",
    "CC-BY-ND-4.0": r"attribution-noderivatives 4\.0",
    "CC-BY-4.0": r"attribution 4\.0 international",
    "CC0-1.0": r"cc0 1\.0 universal",
    "Unlicense": r"free and unencumbered software released into the public domain",
}
_BSD = "redistribution and use in source and binary forms"
_BY_PHRASES = {
    "MIT": ("permission is hereby granted, free of charge, to any person obtaining a copy of this software",),
    "BSD-4-Clause": (_BSD, "all advertising materials"),
    "BSD-3-Clause": (_BSD, "endorse or promote"),
    "BSD-2-Clause": (_BSD,),
    "ISC": ("distribute this software for any purpose with or without fee is hereby granted, provided",),
}
_OPEN_TO_ALL = ("Apache", "MIT", "BSD", "ISC", "Unlicense")
_ADDED_LIMIT = re.compile(
    r"non-?commercial|commons clause|(research|academic|evaluation) (use|purposes?) only|additional (conditions|restri)"
    r"|(no|not for|not be used for) commercial|modified (mit|apache|bsd|version of the apache)"
)


@lru_cache(maxsize=1024)
def spdx(written: str) -> str | None:
    """The id or expression in SPDX's spelling, also for a title such as `Apache License, Version 2.0`."""
    from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

    title = re.sub(r"\(?https?://\S+|\b(the|licen[cs]e|version)\b|\bv(?=\d)|[,()]", " ", written, flags=re.I)
    for spelling in (written, "-".join(title.split()), "-".join(title.split()) + ".0"):
        try:
            return canonicalize_license_expression(spelling)
        except InvalidLicenseExpression:
            continue
    return None


def comparable(written: str) -> str:
    """Equal for two spellings of one licence. SPDX has replaced `GPL-3.0` by `GPL-3.0-only`, and cards have not."""
    return re.sub(r"-only\b", "", (spdx(written) or written).casefold()).replace("+", "-or-later")


def is_allowed(written: str, allowed: Collection[str]) -> bool:
    """`A OR B` needs one of the two on the list, and `A AND B` both."""
    listed = set(map(comparable, allowed))
    if comparable(written) in listed:
        return True
    expression = spdx(written) or written
    terms = (term.strip() for term in re.split(r"(\(|\)| AND | OR )", expression))
    verdicts = "".join(
        {"AND": "&", "OR": "|", "(": "(", ")": ")"}.get(term) or str(int(comparable(term) in listed))
        for term in terms
        if term
    )
    while (simpler := re.sub(r"\(([01&|]+)\)", lambda group: _verdict(group[1]), verdicts)) != verdicts:
        verdicts = simpler
    return _verdict(verdicts) == "1"


def _verdict(terms: str) -> str:
    return str(int(any(set(choice.split("&")) == {"1"} for choice in terms.split("|"))))


def of_keys(stated: object, own_name: object = None) -> str | None:
    """From a `license` key. One that says `other` has its name in a second key, and all of a list apply."""
    names = [str(each).strip() for each in (stated if isinstance(stated, list) else [stated])]
    named = [str(own_name) if name.casefold() == "other" and own_name else name for name in names]
    return " AND ".join(name for name in named if name.casefold() not in UNSTATED)[:LONGEST_NAME] or None


def of_text(text: str) -> tuple[str, str | None]:
    """The licence in a LICENSE file. If it is not one that we know: the file's title, and a hash of its words."""
    words = " ".join(text.casefold().replace("*", " ").replace("#", " ").split())
    lines = [line.strip(" \t#*=") for line in text.splitlines()]
    lines = [line for line in lines if line and not re.match(r"copyright (\(c\)|©|\d)|©", line, re.I)]
    title = lines[0][:LONGEST_NAME] if lines else "a copyright notice"
    tag = re.search(r"SPDX-License-Identifier:[ \t]*(.{1,120})", text[:TITLE_CHARACTERS])
    by_title = (name for name, phrase in _BY_TITLE.items() if re.search(phrase, words[:TITLE_CHARACTERS]))
    by_phrases = (name for name, phrases in _BY_PHRASES.items() if all(phrase in words for phrase in phrases))
    known = (tag and spdx(tag[1].strip())) or next(by_title, None) or next(by_phrases, None) or spdx(title)
    if known and known.startswith(_OPEN_TO_ALL) and _ADDED_LIMIT.search(words):
        known, title = None, f"{known} with added limits"
    return (known, None) if known else (title, digest(" ".join(lines).casefold().split())[:8])
