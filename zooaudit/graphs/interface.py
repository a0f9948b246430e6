"""Compare the inputs or outputs of two graphs, and say whether each change breaks the code that calls the model."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

Terminal = Mapping[str, Any]
"""An input or output: its `name`, its `shape` and, where they are known, its `dtype` and the names of its `axes`."""


class InterfaceChange(NamedTuple):
    text: str
    name: str
    breaks: bool
    field: str | None = None
    before: str | None = None
    after: str | None = None


def interface_changes(
    kind: str, old: Sequence[Terminal], new: Sequence[Terminal], *, by_name: bool
) -> Iterator[InterfaceChange]:
    """`kind` is input or output. Pairs them by name, then by stated shape, then in order."""
    pairs = []
    for key in ("name", "shape", "")[0 if by_name else 1 :]:
        waiting = defaultdict(list)
        for at in reversed(range(len(new))):
            waiting[str(new[at].get(key))].append(at)
        taken = {at: waiting[str(was.get(key))].pop() for at, was in enumerate(old) if waiting[str(was.get(key))]}
        pairs += [(old[a], new[b]) for a, b in taken.items()]
        old = [each for at, each in enumerate(old) if at not in taken]
        new = [new[at] for at in sorted(at for rest in waiting.values() for at in rest)]
    for was, now in pairs:
        name = now["name"]
        if by_name and was["name"] != name:
            yield InterfaceChange(f"{kind} {was['name']} is now called {name}", name, True, "name", was["name"], name)
        before, after = was.get("dtype"), now.get("dtype")
        if before and after and before != after:
            yield InterfaceChange(f"{kind} {name}: type {before} -> {after}", name, True, "dtype", before, after)
        if was["shape"] != now["shape"]:
            before, after, breaks = _shape(was), _shape(now), _shape_breaks(kind, was["shape"], now["shape"])
            yield InterfaceChange(f"{kind} {name}: shape {before} -> {after}", name, breaks, "shape", before, after)
    for each in new:
        is_required = kind == "input" and not (each.get("dtype") or "").startswith("optional")
        yield InterfaceChange(f"{kind} {each['name']} added", each["name"], is_required, after=each["name"])
    for each in old:
        yield InterfaceChange(f"{kind} {each['name']} removed", each["name"], True, before=each["name"])


def _shape_breaks(kind: str, old: Sequence[int | None] | None, new: Sequence[int | None] | None) -> bool:
    """A size may become open. An open one that becomes fixed shuts out callers only at an input."""
    if old is None or new is None:
        return kind == "input" and any(size is not None for size in new or ())
    return len(old) != len(new) or any(
        now is not None and was != now and (was is not None or kind == "input")
        for was, now in zip(old, new, strict=True)
    )


def _shape(terminal: Terminal) -> str:
    if (sizes := terminal["shape"]) is None:
        return "unstated"
    names = terminal.get("axes") or [None] * len(sizes)
    words = (name or ("?" if size is None else str(size)) for size, name in zip(sizes, names, strict=True))
    return (" x " if any(names) else "x").join(words) or "scalar"
