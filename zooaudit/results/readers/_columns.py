"""Which column of a plain results file means what, from its header or its JSON keys and the settings."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from zooaudit.core.units import split_unit
from zooaudit.reading.header import column_name

CORE = frozenset({"model", "device", "metric", "unit", "measured_at"})
ROLES = {
    "value": (),
    "model": ("model_name", "network", "benchmark", "name"),
    "device": ("device_name", "hardware"),
    "metric": ("metric_name",),
    "unit": ("units",),
    "measured_at": ("timestamp", "datetime", "date"),
    "runtime": ("runtime_name",),
    "runtime_version": (),
    "host": ("hostname",),
    "status": (),
    "error": ("error_message", "failure"),
}
IDENTITY = {
    "variant": (),
    "precision": ("dtype",),
    "quantization": ("quantisation",),
    "batch": ("batch_size",),
    "threads": ("num_threads", "n_threads"),
    "backend": (),
    "input_shape": (),
    "input_size": (),
    "sequence_length": ("seq_len",),
    "concurrency": (),
}
"""Each with its other spellings, in order of preference."""


class Columns(NamedTuple):
    names: tuple[str, ...]
    """Ours where a column has a meaning, else as written, and empty where it has no name."""
    identity: tuple[str, ...]
    extra: tuple[str, ...]
    unit: str | None
    """From a header like `value (ms)`."""
    exact: frozenset[str]
    """The roles that go by our own name or by the settings, not by another spelling."""
    fault: str | None
    """Why rows with these columns cannot be read."""


def assign(written: Sequence[str], settings: Mapping[str, Any]) -> Columns:
    keys = [_key(name) for name in written]
    mapped = {column_name(ours): theirs for ours, theirs in settings.get("columns", {}).items()}
    places = {ours: keys.index(_key(theirs)) for ours, theirs in mapped.items() if _key(theirs) in keys}
    stems = [split_unit(unicodedata.normalize("NFKC", name).strip()) for name in written]
    keys = ["value" if _key(stem) == "value" else key for key, (stem, _) in zip(keys, stems, strict=True)]
    exact = set(places)
    for ours, others in (ROLES | IDENTITY).items():
        spellings = (keys.index(key) for key in map(_key, (ours, *others)) if key in keys)
        place = next((place for place in spellings if place not in places.values()), None)
        if ours not in places and place is not None:
            places[ours] = place
            if keys[place] == _key(ours):
                exact.add(ours)
    twice = [ours for ours, place in places.items() if ours not in mapped and keys.count(keys[place]) > 1]
    fault = f"more than one column is named {twice[0]}; rename one, or choose with `columns`" if twice else None
    for name in settings.get("identity_columns", ()):
        if _key(name) in keys and keys.index(_key(name)) not in places.values():
            places.setdefault(column_name(name), keys.index(_key(name)))
    meanings = {place: ours for ours, place in places.items()}
    names: list[str] = []
    for place, name in enumerate(written):
        taken = name and (name in places or name in names)
        names.append(meanings.get(place) or (f"{name}_{place + 1}" if taken else name))
    return Columns(
        names=tuple(names),
        identity=tuple(sorted(places.keys() - ROLES.keys())),
        extra=tuple(name for name in names if name and name not in places),
        unit=stems[places["value"]][1] if "value" in places else None,
        exact=frozenset(exact),
        fault=fault,
    )


def _key(name: str) -> str:
    """`measuredAt`, `Measured at` and `measured_at` are one."""
    return column_name(unicodedata.normalize("NFKC", name)).replace("_", "")
