"""Takes the rows of the queries in sql/report/, and gives the report: one HTML page that loads nothing."""

import base64
import hashlib
import json
import re
from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from zooaudit.alerts import cards
from zooaudit.alerts.prose import command, plain
from zooaudit.config.patterns import natural_key
from zooaudit.core.wording import change, counted, duration, quantity, safe
from zooaudit.report.sparklines import TREND_DAYS, spark

Row = dict[str, Any]
LONGEST_TEXT = 500
FAILED = "The last run failed"
_NOTICE = '<p class="lead" id="failure">.*?</p>'


class Gathered(NamedTuple):
    rows: dict[str, list[Row]]
    """By the name of the query, as are `queries`."""
    queries: dict[str, str]
    cards: list[cards.Card]
    options: list[str]
    """What a command needs to find this warehouse from any folder."""


class Verdict(NamedTuple):
    tone: str
    """error, warning, good or unknown."""
    headline: str
    rest: list[str]


class Grid(NamedTuple):
    places: list[tuple[str | None, str | None]]
    """The device and runtime of each column."""
    rows: list[tuple[Row, list[Row | None]]]
    """A series that names the row, and the row's cells."""


def page(gathered: Gathered) -> str:
    rows = gathered.rows
    run = rows["runs"][0]
    return (
        _environment()
        .get_template("report.html")
        .render(
            rows=rows,
            queries=gathered.queries,
            run=run,
            verdict=verdict(run, rows["incidents"]),
            cards=gathered.cards,
            incidents={row["incident_id"]: row for row in rows["incidents"]},
            command=lambda *arguments: command(arguments, gathered.options),
            grid=grid(rows["grid"], rows["trends"]),
            coverage=rows["coverage"],
            style=_asset("report.css"),
            script=_asset("report.js"),
        )
    )


def failure_notice(reason: str, at: datetime) -> str:
    notice = Markup(
        '<p class="lead" id="failure">At {} UTC: {} The zoo is unchecked, and anything below is from the last run '
        "that was published.</p>"
    )
    return str(notice.format(f"{at:%Y-%m-%d %H:%M}", _text(reason)))


def notice_in(text: str) -> str | None:
    found = re.search(_NOTICE, text, re.DOTALL)
    return found[0] if found else None


def with_failure(text: str, notice: str) -> str:
    """Replaces the verdict of a page, or makes a page if there is none. It needs no database."""
    if "</h1>" not in text:
        text = '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title></title>\n<h1></h1>\n</html>\n'
    text = re.sub("<title>[^·<]*", f"<title>{FAILED} ", text, count=1)
    verdict = f'<h1 class="error">{FAILED}</h1>{notice}'
    return re.sub(f"<h1.*?</h1>({_NOTICE})?", lambda _: verdict, text, count=1, flags=re.DOTALL)


def verdict(run: Row, incidents: list[Row]) -> Verdict:
    """Unchecked is never healthy: only a complete run that compared everything is plainly good."""
    counts = incidents[0] if incidents else dict.fromkeys(("open", "open_errors", "open_news", "quiet", "resolved"), 0)
    new, old = counts["open_news"], counts["open"] - counts["open_news"]
    news = f"{counted(new, 'incident')} {'is' if new == 1 else 'are'} new or worse"
    rest = [f"{old:,} from earlier runs still open"] * bool(old)
    rest += [f"{counts['quiet']:,} acknowledged or muted"] * bool(counts["quiet"])
    rest += [f"{counts['resolved']:,} resolved in this run"] * bool(counts["resolved"])
    tone = "error" if counts["open_errors"] else "warning"
    if run["status"] != "complete":
        return Verdict("error", "The audit is incomplete", [news] * bool(new) + rest)
    if new:
        return Verdict(tone, news, rest)
    if old:
        return Verdict(tone, f"Nothing new; {counted(old, 'incident')} still open", rest[1:])
    if not run["compared"]:
        return Verdict("unknown", "No open incident, but nothing was compared", rest)
    if run["compared"] < run["subjects"]:
        return Verdict("unknown", "No open incident in what was compared", rest)
    return Verdict("good", "No open incident", rest)


def grid(series: list[Row], trends: list[Row]) -> Grid:
    sparks = {row["series_id"]: spark(row["days"], row["values"]) for row in trends}
    places = sorted({(row["device"], row["runtime"]) for row in series}, key=_alphabetical)
    columns = {place: number for number, place in enumerate(places)}
    lines: dict[tuple[str, ...], list[list[Row | None]]] = {}
    for row in series:
        own = lines.setdefault(tuple(row[key] or "" for key in ("model", "metric", "variant", "unit")), [])
        column = columns[row["device"], row["runtime"]]
        # Two profiles of one model and device are two series, so a name can need a second line.
        if (line := next((line for line in own if line[column] is None), None)) is None:
            line = [None for _ in places]
            own.append(line)
        line[column] = row | {"spark": sparks.get(row["series_id"])}
    ordered = [line for name in sorted(lines, key=_alphabetical) for line in lines[name]]
    ordered.sort(key=lambda line: not any(cell and cell["incident_id"] for cell in line))
    return Grid(places, [(next(filter(None, line)), line) for line in ordered])


def _alphabetical(names: tuple[str | None, ...]) -> list[tuple[str, str]]:
    return [(natural_key(name or ""), name or "") for name in names]


def _compact(count: int) -> str:
    scale, letter = next((pair for pair in ((1e12, "T"), (1e9, "G"), (1e6, "M")) if count >= pair[0] * 0.9995), (0, ""))
    return f"{count / scale:.3g} {letter}" if scale else f"{count:,}"


def _since_baseline(cell: Row) -> str:
    before, now = cell["baseline"], cell["last_value"]
    moved = None if before is None else change(before, now, cell["unit"])
    return f"{'▲' if now >= before else '▼'} {moved}" if moved else "worse"


def _path(path: str | None) -> Markup:
    """On a narrow screen it breaks after a folder."""
    return Markup("/<wbr>").join(_text(path).split("/"))


def _text(value: Any) -> Any:
    """Applied to everything that a template prints, before it is escaped."""
    if type(value) is str:
        value = plain(value)
        return safe(value if len(value) <= LONGEST_TEXT else f"{value[:LONGEST_TEXT]}…")
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d}"
    return "" if value is None else value


class _Asset(NamedTuple):
    text: Markup
    sha256: str
    """What lets the Content-Security-Policy allow this text and no other."""


def _asset(name: str) -> _Asset:
    text = files("zooaudit.report").joinpath("templates", name).read_text(encoding="utf-8")
    return _Asset(Markup(text), base64.b64encode(hashlib.sha256(text.encode()).digest()).decode())


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("zooaudit.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        changes=lambda listed: cards.changes(json.loads(listed or "null")),
        compact=_compact,
        counted=counted,
        duration=duration,
        number="{:,}".format,
        path=_path,
        quantity=quantity,
        since_baseline=_since_baseline,
        verbatim=lambda text: Markup.escape(safe(text)),
    )
    environment.globals.update(TREND_DAYS=TREND_DAYS)
    return environment
