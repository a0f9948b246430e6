"""`zooaudit run --dry-run`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from zooaudit.cli._output import complain, say, say_all, say_json, shown_progress
from zooaudit.cli._terminal import paragraph
from zooaudit.config.loading import load
from zooaudit.core.wording import counted

GROUPS_SHOWN = 12


def show(
    zoos: tuple[str, ...], config: str | None, warehouse: str | None, as_of: datetime | None, as_json: bool
) -> int:
    from zooaudit.audit.dry_run import dry_run

    with shown_progress() as progress:
        found = dry_run(load(config, zoos, warehouse), as_of, progress)
    if as_json:
        say_json(found._asdict())
    else:
        say_all(_overview(found.files))
        for line in (line for remark in found.remarks for line in paragraph(remark)):
            say(line, "warning")
    for trouble in found.troubles:
        complain(trouble)
    return 3 if found.troubles else 0


def _overview(files: list[dict[str, Any]]) -> Iterator[str]:
    """Files of one pattern and format are told together, with one of them as the example."""
    groups = defaultdict(list)
    for file in files:
        kind = file["format"] or file["status"] + " with a reason" * (
            file["status"] == "skipped" and bool(file["remark"])
        )
        groups[file["rule"] if file["format"] else None, kind].append(file)
    ranked = sorted(groups.items(), key=lambda item: (item[0][1] in ("skipped", "companion"), -len(item[1])))
    for (rule, kind), members in ranked[:GROUPS_SHOWN]:
        statuses = Counter(file["status"] for file in members)
        states = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
        results = sum(file["results"] for file in members)
        facts = [
            counted(len(members), "file"),
            *[states] * bool(members[0]["format"]),
            *[counted(results, "result")] * bool(results),
        ]
        yield from paragraph(f"{kind}: {'; '.join(facts)}")
        example = max(members, key=lambda file: bool(file["series"]))
        details = {"pattern": rule, "example": example["path"], "series": example["series"], "time": example["time"]}
        for name, text in details.items() if example["format"] or not example["remark"] else ():
            yield from paragraph(f"{name}: {text}", indent=2) if text else ()
        remarked = sorted((file for file in members if file["remark"]), key=lambda file: file["status"] == "ok")
        for remark, file in list({file["remark"]: file for file in remarked}.items())[:2]:
            yield from paragraph(f"{file['path']}: {remark}", indent=2)
    rest = sum(len(members) for _, members in ranked[GROUPS_SHOWN:])
    yield f"And {counted(rest, 'more file')}. " * bool(rest) + "`--json` lists every file."
