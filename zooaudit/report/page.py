"""Takes the rows of the queries in sql/report/, and gives the report: one HTML page that loads nothing."""

import base64
import hashlib
import json
import re
from collections import defaultdict
from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from zooaudit import sql
from zooaudit.alerts import cards
from zooaudit.alerts.charts import Chart, Mark
from zooaudit.alerts.prose import command, plain
from zooaudit.core.wording import clip, counted, duration, safe
from zooaudit.report import embedding, models, results
from zooaudit.report.embedding import LONGEST_TEXT, Row
from zooaudit.report.verdict import tally, verdict

MOST_LISTED = 1000
MOST_UPGRADES = 4
NUMBER_WIDTH = 4
"""Of a digit under a chart on a phone, as a percentage of the chart's width."""
FAILED = "The last run failed"
STYLES = ("theme", "layout", "incidents", "tables", "charts", "print")
SCRIPTS = ("elements", "data", "tables", "history", "grid", "tradeoffs", "lists", "model", "views")
"""They are joined into one script in this order, and share their names."""
_NOTICE = '<p class="lead" id="failure">.*?</p>'


class Gathered(NamedTuple):
    rows: dict[str, list[Row]]
    """By the name of the query. The incidents have the order of the mail."""
    cards: list[cards.Card]
    options: list[str]
    """What a command needs to find this warehouse from any folder."""


def page(gathered: Gathered) -> str:
    rows, options = gathered.rows, gathered.options
    run, counts = rows["runs"][0], tally(rows["incidents"])
    tables = models.tables(rows, options) | {"series": results.series(rows)}
    models_of = defaultdict(list)
    for row in rows["model_incidents"]:
        models_of[row["incident_id"]].append(row["model"])
    return (
        _environment()
        .get_template("report.html")
        .render(
            rows=rows | {"incidents": rows["incidents"][:MOST_LISTED]},
            queries=sql.folder("report"),
            run=run,
            counts=counts,
            verdict=verdict(run, counts),
            cards=gathered.cards,
            incidents={row["incident_id"]: row for row in rows["incidents"]},
            models_of=models_of,
            model_count=len(tables["models"]),
            command=lambda *arguments: command(arguments, options),
            told=lambda message: plain(message, options),
            data=embedding.as_json(tables),
            style=_asset(STYLES, "css"),
            script=_asset(SCRIPTS, "js"),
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


def upgrades(chart: Chart) -> list[tuple[Mark, float]]:
    """The changes of runtime nearest to the first bad night, each with a free place for its number."""
    centre = chart.first_bad.at if chart.first_bad else 100
    nearest = sorted(chart.changes, key=lambda mark: abs(mark.at - centre))[:MOST_UPGRADES]
    placed: list[tuple[Mark, float]] = []
    for mark in sorted(nearest, reverse=True):
        placed.append((mark, min(mark.at, round(placed[-1][1] - NUMBER_WIDTH, 1)) if placed else mark.at))
    return placed[::-1]


def _path(path: str | None) -> Markup:
    """On a narrow screen it breaks after a folder."""
    return Markup("/<wbr>").join(_text(path).split("/"))


def _text(value: Any) -> Any:
    """Applied to everything that a template prints, before it is escaped."""
    if type(value) is str:
        return safe(clip(plain(value), LONGEST_TEXT))
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d}"
    return "" if value is None else value


class _Asset(NamedTuple):
    text: Markup
    sha256: str
    """What lets the Content-Security-Policy allow this text and no other."""


@cache
def _asset(names: tuple[str, ...], ending: str) -> _Asset:
    folder = files("zooaudit.report").joinpath("templates")
    text = "\n".join(folder.joinpath(f"{name}.{ending}").read_text(encoding="utf-8") for name in names)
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
        counted=counted,
        duration=duration,
        model_link=lambda name: Markup("#model/" + quote(embedding.shown(name), safe="")),
        number="{:,}".format,
        path=_path,
        upgrades=upgrades,
        verbatim=lambda text: Markup.escape(safe(text)),
    )
    return environment
