"""Writes the changes between two states as release notes, which end in a sheet to sign if the second is a release."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from zooaudit.alerts.document import Block, Bullets, Folded, Heading, Table
from zooaudit.alerts.prose import plain
from zooaudit.audit.releases.states import Row
from zooaudit.audit.result_table import result_table
from zooaudit.core.wording import change, counted

IN_SIGHT = 6
"""How many results of a model are shown before the rest is folded away."""
OVERVIEW_FROM = 4
EFFECTS = ("worse", "better", "changed")
HASH_DIGITS = 16


def headline(found: Row) -> str:
    """What changed, in counts."""
    models = Counter(model["change"] for model in found["models"])
    results = Counter(move["effect"] for model in found["models"] for move in model["results"])
    events = Counter(event["event"] for event in found["incidents"])
    parts = (
        _counts(models, ("added", "removed", "edited"), "model"),
        _counts(Counter(changed=sum(bool(model["license"]) for model in found["models"])), ("changed",), "licence"),
        _counts(results, EFFECTS, "result"),
        _counts(events, ("opened", "accepted", "resolved"), "incident"),
    )
    return "; ".join(filter(None, parts)) or "no model, result or incident changed"


def blocks(found: Row, most_models: int | None = None) -> Iterator[Block]:
    since, until = found["since"], found["until"]
    yield Heading(f"Changes from {since['name']} to {until['name']}", 1)
    days = (
        "" if (since["name"], until["name"]) == (since["day"], until["day"]) else f"{since['day']} to {until['day']}: "
    )
    summary = days + headline(found)
    yield f"{summary[0].upper()}{summary[1:]}."
    if since["run_id"] is None:
        yield "The warehouse has no run that early, so every model file counts as added."
    models = sorted(found["models"], key=lambda model: (not model["change"] and not model["license"], -_worse(model)))
    if len(models) >= OVERVIEW_FROM:
        yield _overview(models)
    told = [model for model in models if model["change"] or model["license"] or model["results"]]
    if models:
        yield Heading("By model", 2)
    for model in told[:most_models]:
        yield from _model(model)
    if rest := told[most_models:] if most_models else []:
        yield f"And {counted(len(rest), 'more model')}."
    if quiet := [f"{model['model']} has {_coverage(model)}" for model in models if model not in told]:
        yield from (Heading("Models that only gained or lost results"), Bullets(quiet))
    if any(model["results"] for model in models):
        yield "A result is listed if it moved by more than noise can explain. Smaller moves are left out."
    yield from _incidents(found["incidents"])
    if found["sheet"]:
        yield from _sheet(until, found["sheet"])


def _counts(counts: Counter[str], keys: Sequence[str], noun: str) -> str:
    some = [key for key in keys if counts[key]]
    return ", ".join(f"{counted(counts[key], noun) if key == some[0] else f'{counts[key]:,}'} {key}" for key in some)


def _worse(model: Row) -> int:
    return sum(move["effect"] == "worse" for move in model["results"])


def _overview(models: Sequence[Row]) -> Table:
    rows = []
    for model in (each for each in models if each["change"] or each["license"] or each["results"]):
        counts = Counter(move["effect"] for move in model["results"])
        worst, best = (next((m for m in model["results"] if m["effect"] == effect), None) for effect in EFFECTS[:2])
        what = ", ".join(filter(None, (model["change"], model["license"] and "new licence")))
        cells = str(counts["worse"] or ""), _change(worst), str(counts["better"] or ""), _change(best)
        rows.append((model["model"], what, *cells))
    figures = ("results worse", "worst", "results better", "best")
    return Table(("model", "files", *figures), rows, figures)


def _change(move: Row | None) -> str:
    return (move and change(move["before"], move["after"], move["unit"])) or ""


def _model(model: Row) -> Iterator[Block]:
    yield Heading(model["model"] + (f" ({model['change']})" if model["change"] else ""))
    facts = list(model["files"])
    if licence := model["license"]:
        facts.insert(
            0, f"Its licence changed from {' and '.join(licence['before'])} to {' and '.join(licence['after'])}"
        )
    yield Bullets([*facts, *filter(None, [_coverage(model)])])
    moves = sorted(model["results"], key=lambda move: EFFECTS.index(move["effect"]))
    shown = len(moves) if len(moves) <= IN_SIGHT + 2 else IN_SIGHT
    yield _results(moves[:shown])
    if rest := moves[shown:]:
        yield Folded(_counts(Counter(move["effect"] for move in rest), EFFECTS, "more result"), [_results(rest)])


def _results(moves: Sequence[Row]) -> Table:
    """The heading above it names the model."""
    return result_table([move | {"model": None} for move in moves], {"verdict": [move["effect"] for move in moves]})


def _coverage(model: Row) -> str:
    counts = Counter({"new": len(model["new_results"]), "not measured again": len(model["not_measured_again"])})
    names = [name.removeprefix(f"{model['model']} ") for name in model["not_measured_again"]]
    listed = f": {'; '.join(names[:2])}{'; and more' if names[2:] else ''}" if names else ""
    return _counts(counts, list(counts), "result") + listed


def _incidents(events: Sequence[Row]) -> Iterator[Block]:
    by_incident = defaultdict(list)
    for event in events:
        by_incident[event["incident_id"]].append(event)
    rows = [
        (str(number), plain(told[-1]["title"]), "; ".join(map(_event, told))) for number, told in by_incident.items()
    ]
    if rows:
        yield from (Heading("Incidents", 2), Table(("number", "incident", "what happened"), rows, ("number",)))


def _event(event: Row) -> str:
    who, why = event["actor"] and f" by {event['actor']}", event["reason"] and f" ({event['reason']})"
    return f"{event['event']} {event['happened_at'][:10]}{who or ''}{why or ''}"


def _sheet(release: Row, sheet: Row) -> Iterator[Block]:
    yield Heading(f"Sheet to sign: {release['name']}", 2)
    how = f"{'Forced' if sheet['forced'] else 'Released'} by {sheet['released_by'] or 'a user with no name'}"
    yield f"{how} on {sheet['released_at'][:16]} UTC, from run {release['run_id']}. " + (
        "This stood against it:" if sheet["forced"] else "No error or broken budget stood against it."
    )
    yield Bullets(sheet["stood"])
    rows = [
        (
            *(row["model"], row["path"] or "", (row["sha256"] or "")[:HASH_DIGITS]),
            row["license"] or ("none stated" if row["path"] else ""),
            _verdict(row),
            ", ".join(
                f"{row[f'budgets_{how}']} {how}" for how in ("broken", "unknown", "kept") if row[f"budgets_{how}"]
            ),
        )
        for row in sheet["models"]
    ]
    yield Table(("model", "file", "SHA-256 starts with", "licence", "verdict", "budgets"), rows)
    gaps = list(sheet["not_checked"])
    if bare := sum(row["path"] is None for row in sheet["models"]):
        gaps.append(f"The zoo has results but no file for {counted(bare, 'model')}, so there is no hash or licence")
    if not any(row[-1] for row in rows):
        gaps.append("No budget applies to any model")
    yield from (Heading("Not checked"), Bullets(gaps or ["Nothing was left out"]))
    yield Table(("signed by", "date", "signature"), [("…………………………", "………………", "…………………………")])


def _verdict(row: Row) -> str:
    loads = {True: "loads", False: "does not load", None: "loading not checked"}[row["loads"]] if row["path"] else ""
    counts = [counted(row[f"{noun}s"], noun) for noun in ("error", "warning") if row[f"{noun}s"]]
    accepted = f"{row['accepted']:,} accepted" if row["accepted"] else ""
    return ", ".join(filter(None, (loads, *(counts or ["nothing open"]), accepted)))
