"""Writes a verdict for a terminal, a pull request, a script, or the test tab of a CI."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any
from xml.etree import ElementTree

from zooaudit.alerts.document import Block, Bullets, Code, Folded, Heading, Table, as_markdown, as_text
from zooaudit.audit.gate import allowed
from zooaudit.audit.gate.verdict import Move, Verdict, Worse
from zooaudit.audit.result_table import result_table
from zooaudit.core.wording import counted, safe

COMMENT_BYTES = 60_000
"""GitHub refuses a comment of more than 65,536 characters."""
MOST_ROWS = 40
IN_SIGHT = 10
"""How many results are shown before the rest is folded away."""
MOST_ENTRIES = 3


def text(verdict: Verdict) -> str:
    return as_text([*_blocks(verdict, MOST_ROWS)], MOST_ROWS)


def markdown(verdict: Verdict) -> str:
    pages = (as_markdown([*_blocks(verdict, most)], most) for most in (MOST_ROWS, 15, 5, 2))
    return next((page for page in pages if len(page.encode()) <= COMMENT_BYTES), as_markdown([_headline(verdict)]))


def data(verdict: Verdict) -> dict[str, Any]:
    return {"status": verdict.status, "exit_status": verdict.exit_status, **asdict(verdict)}


def junit(verdict: Verdict) -> str:
    """A case for each finding, and one that passes for each check that found nothing."""
    suite, failing = ElementTree.Element("testsuite", name="zooaudit gate"), set(verdict.failing)

    def add(check: str, name: str, outcome: str | None = None, message: str = "") -> None:
        case = ElementTree.SubElement(suite, "testcase", classname=_xml(f"zooaudit.{check}"), name=_xml(name))
        if outcome:
            attributes = {} if outcome == "system-out" else {"message": _xml(message)}
            ElementTree.SubElement(case, outcome, attributes).text = _xml(message)

    for each in (*verdict.findings, *verdict.not_compared):
        if each.allowed:
            add(each.check, each.name, "skipped", f"{each.message}; allowed: {each.allowed}")
        elif each.check == allowed.NOT_COMPARED:
            add(each.check, each.name, "error", each.message)
        else:
            add(each.check, each.name, "failure" if each in failing else "system-out", each.message)
    for reason in verdict.reasons:
        add(allowed.NOT_COMPARED, reason, "error", reason)
    if not verdict.reasons:
        for check in sorted(set(verdict.checks) - {each.check for each in verdict.findings}):
            add(check, "nothing is worse")
    outcomes = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    suite.attrib |= {key: str(len(suite.findall(f"*/{tag}"))) for key, tag in outcomes.items()}
    suite.set("tests", str(len(suite)))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    written: bytes = ElementTree.tostring(root, encoding="us-ascii", xml_declaration=True)
    return written.decode() + "\n"


def _xml(words: str) -> str:
    return safe(words).replace("\ufffe", "").replace("\uffff", "")


def _headline(verdict: Verdict) -> Heading:
    live = Counter(each.severity for each in verdict.findings if not each.allowed)
    shown = ("error", "warning", "note") if verdict.fail_on == "note" else ("error", "warning")
    found = " and ".join(counted(live[severity], f"new {severity}") for severity in shown if live[severity])
    let_through = sum(bool(each.allowed) for each in (*verdict.findings, *verdict.not_compared))
    words = {
        "failed": f"failed: {found}",
        "incomplete": "could not compare everything",
        "passed": f"passed, with {found}" if found else f"passed: nothing {'else ' * bool(let_through)}is worse",
    }[verdict.status]
    return Heading(f"zooaudit gate {words}" + (f" ({let_through:,} allowed)" if let_through else ""), 2)


def _blocks(verdict: Verdict, most: int) -> Iterator[Block]:
    yield _headline(verdict)
    files = ", ".join(f"{counted(count, 'file')} {how}" for how, count in Counter(verdict.files.values()).items())
    yield f"Compared with {verdict.base}: {files or 'no file differs'}."
    yield Bullets([f"{cause.severity.capitalize()}: {cause.title}" for cause in verdict.causes])

    alerted = {each.series_id for each in verdict.findings if each.check == "series_slower" and not each.allowed}
    worse = [move for move in verdict.results if move.effect == "worse" and move.series_id in alerted]
    better = [move for move in verdict.results if move.effect == "better"]
    if worse:
        yield from (Heading(f"{counted(len(worse), 'result')} worse"), *_results(worse, "worse"), *_how_sure(worse))
    if (gaps := [*_by_reason(verdict.not_compared)]) or verdict.reasons:
        yield from (Heading("Not compared"), Bullets(verdict.reasons), *gaps)
    if let_through := [each for each in (*verdict.findings, *verdict.not_compared) if each.allowed]:
        yield Heading(f"Allowed by {allowed.FILE}")
        yield Table(("what", "reason"), [(_line(each), each.allowed or "") for each in let_through])
    if better:
        yield from (Heading(f"{counted(len(better), 'result')} better"), *_results(better, "better"))
    if verdict.mended:
        yield from (Heading("No longer found"), Bullets(verdict.mended))
    yield from _details(verdict, most)


def _details(verdict: Verdict, most: int) -> Iterator[Block]:
    if told := [cause for cause in verdict.causes if cause.lines and not cause.only_results]:
        parts = [block for cause in told[:most] for block in (Heading(cause.title, 4), Bullets(cause.lines))]
        yield Folded("Details", [*parts, *([f"And {len(told) - most:,} more."] if len(told) > most else [])])
    if notes := [_line(each) for each in verdict.findings if each.severity == "note" and not each.allowed]:
        yield Folded(counted(len(notes), "note"), [Bullets(notes)])
    if small := [move for move in verdict.results if move.effect == "same"]:
        title = f"{counted(len(small), 'result')} moved too little to count"
        yield Folded(
            title + ("; the largest moves" if small[IN_SIGHT:] else ""), [_table(small[:IN_SIGHT], with_limit=True)]
        )
    if stopping := [*verdict.failing, *(each for each in verdict.not_compared if not each.allowed)]:
        yield Folded("If this is intended", _how_to_allow(stopping))
    if verdict.unused_allows:
        yield from (f"These entries of {allowed.FILE} match nothing:", Bullets(verdict.unused_allows))
    there = f"Left out, since the base has them too: {counted(verdict.already_there, 'finding')}."
    yield " ".join([there] * bool(verdict.already_there) + verdict.unchecked)


def _results(moves: Sequence[Move], word: str) -> Iterator[Block]:
    shown = len(moves) if len(moves) <= IN_SIGHT + 2 else IN_SIGHT
    yield _table(moves[:shown])
    if rest := moves[shown:]:
        yield Folded(f"{len(rest):,} more that are {word}", [_table(rest)])


def _table(moves: Sequence[Move], *, with_limit: bool = False) -> Table:
    more = {"usual noise": ["" if move.usual_noise is None else _share(move.usual_noise) for move in moves]}
    if with_limit:
        more["counts from"] = [_share(move.least_change) for move in moves]
    return result_table([vars(move) for move in moves], more)


def _share(share: float) -> str:
    return f"{share:.{1 if share < 0.0995 else 0}%}"


def _how_sure(moves: Sequence[Move]) -> Iterator[str]:
    unsure = [move for move in moves if move.usual_noise is None and move.judged_as != "exact"]
    if unsure:
        which = "" if len(unsure) == len(moves) else f" for {len(unsure):,} of these"
        yield (
            f"How sure is this? There is only one value on each side{which}, and no history that tells the noise. So "
            f"a change counts from {_share(min(move.least_change for move in unsure))}, which a busy machine can also "
            "cause. If in doubt, measure again, or give the gate the nightly's warehouse."
        )


def _by_reason(gaps: Sequence[Worse]) -> Iterator[Block]:
    names = defaultdict(list)
    for each in gaps:
        if not each.allowed:
            names[each.message].append(each.name)
    for reason, some in names.items():
        rest = [f"And {len(some) - IN_SIGHT:,} more."] if some[IN_SIGHT:] else []
        yield from (f"{reason[0].upper()}{reason[1:]}:", Bullets([*some[:IN_SIGHT], *rest]))


def _line(each: Worse) -> str:
    return each.message if each.message.startswith(each.name) else f"{each.name}: {each.message}"


def _how_to_allow(stopping: Sequence[Worse]) -> list[Block]:
    names = list(dict.fromkeys((each.check, each.name) for each in stopping))
    lines = [line for check, name in names[:MOST_ENTRIES] for line in ("", *allowed.entry_for(check, name))]
    blocks: list[Block] = [
        f"Add this to {allowed.FILE} at the top of the zoo, and write each reason. It holds for this change only.",
        Code("toml", lines[1:]),
    ]
    if rest := len(names[MOST_ENTRIES:]):
        blocks.append(f"Do the same for the other {rest:,}. In a name, * stands for any text.")
    return blocks
