"""For `init`: JSON and YAML files whose keys name no metric, but whose numbers behave like results."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from zooaudit.core.vocabulary import is_one_of
from zooaudit.results.documents.table import as_text
from zooaudit.results.infer import MOST_KEYS
from zooaudit.results.measuring.cells import has_fraction

SHOWN = 2


def why_left_out(documents: Sequence[Any]) -> str | None:
    """Of one file at several dates or versions. Settings have fractions too, but those stay the same."""
    seen: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for document in documents:
        for keys, number in dict(_fractions(document, ())).items():
            seen[keys].add(number)
    found = [
        ".".join(keys)[:80]
        for keys, numbers in seen.items()
        if len(numbers) > 1 or is_one_of(keys[-1], r"p\d\d median")
    ]
    if not found:
        return None
    return (
        f"numbers such as {', '.join(found[:SHOWN])} look like results, but no key names a metric or a unit; "
        "a `[[results]]` block can map them"
    )


def _fractions(node: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(node, list):
        for item in node[:MOST_KEYS]:
            yield from _fractions(item, (*keys, "*"))
    elif isinstance(node, dict) and len(node) <= MOST_KEYS:
        for name, child in node.items():
            yield from _fractions(child, (*keys, str(name)))
    elif keys and has_fraction([text := as_text(node)]):
        yield keys, text
