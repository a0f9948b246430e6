"""Whole mails from plain, invented data. `REWRITE_GOLDEN=1 pytest tests/alerts` rewrites the golden files."""

import io
import os
import shlex
from dataclasses import replace
from datetime import datetime, timedelta
from html.parser import HTMLParser
from pathlib import Path

import pytest
from PIL import Image
from support.smtp import parse, text

from zooaudit.alerts.cards import card
from zooaudit.alerts.channels import Envelope
from zooaudit.alerts.channels.mail import message as mail
from zooaudit.alerts.headlines import failure
from zooaudit.alerts.news import Digest, Finding, Gap, Group, Incident, Run, Series

GOLDEN = Path(__file__).parent / "golden"
NIGHT = datetime(2031, 3, 14, 2, 10)
OPTIONS = ["--config", "/srv/model zoo/zooaudit.toml"]
GAPS = [Gap(14, "series", "too little history"), Gap(3, "profiles", "no earlier version of the profile")]
RUN = Run(40, NIGHT, 423, 440, 1208, gaps=GAPS, undecided=2, next_due_at=NIGHT + timedelta(days=1))
QUIET = Digest(RUN, OPTIONS, "https://zoo.example.org/report.html")


def incident(number, title, *findings, count=None, news="opened", advice=None, **fields):
    groups = [Group("a_check", title, "warning", advice, count or len(findings), 1, findings)] if findings else []
    plain = Incident(number, title, "open", "warning", "regression", [], NIGHT, None, False, news, [], groups)
    return replace(plain, **fields)


def slower(model, before_ms, after_ms, line, **details):
    message = f"{model}: {before_ms} ms -> {after_ms} ms ({after_ms / before_ms - 1:+.0%})"
    figures = {"before": before_ms / 1000, "after": after_ms / 1000, "unit": "s", **details}
    return Finding(41, model, message, "bench/board/ncnn.csv", line, "0123456789abcdef", "series", figures)


def busy_night():
    nights = {"noise": 0.012, "last_good_at": "2031-03-12 01:00:00", "first_bad_at": "2031-03-13 01:00:00"}
    levels = [4.1 + 0.03 * (night * 7 % 5 - 2) for night in range(28)] + [5.46, 5.52]
    points = [(datetime(2031, 2, 13, 1) + timedelta(days=n), level / 1000, None) for n, level in enumerate(levels)]
    step = incident(
        41,
        "9 models slower on board / ncnn",
        slower("small_net", 4.1, 5.49, 17, **nights, newest=0.00552, notes=["The runtime went from 1.4 to 1.5."]),
        slower("小さなネット", 12, 15.6, 19, **nights, newest=0.0181),
        slower("wide_net", 8, 10.16, 18, **nights, notes=["The runtime went from 1.4 to 1.5.", "Its graph changed."]),
        count=9,
        owners=["mobile@example.org"],
        advice="Look at what changed; accept if it is intended.",
        series=[Series("small_net", "s", 0.0041, 0.012, datetime(2031, 3, 13, 1), points)],
    )
    culprits = [{"op_type": "MatMul", "name": "fc1", "added_s": 0.0021}, {"op_type": "Add", "added_s": 0.0004}]
    details = {"before": 0.01, "after": 0.0125, "unit": "s", "culprits": culprits}
    profile = Finding(38, "time per iteration", "an iteration takes 12.5 ms", "prof/text.json", details=details)
    changes = [{"change": "retyped", "field": "Resize.scale", "before": "int", "after": "float"}]
    gone = Finding(42, "GridSample", "GridSample is gone", "catalogs/ncnn.json", details={"changes": changes})
    quiet = {"opened_at": NIGHT - timedelta(days=5), "state": "acknowledged", "quiet_until": datetime(2031, 3, 18)}
    return replace(
        QUIET,
        headline="An operator that 2 models use is gone",
        told=[
            incident(42, "An operator that 2 models use is gone", gone, severity="error"),
            step,
            incident(38, "Profile prof/text.json is slower", profile, news="worsened"),
        ],
        cut=[incident(number, f"logs/{number}.log was only partly read") for number in range(43, 50)],
        still_open=[incident(37, "1 model slower on server", news=None, **quiet)],
        resolved=[incident(39, "1 model slower on kiosk", news="resolved", state="resolved")],
    )


def first_audit():
    files = [Finding(n, "rejected", "not read: it ends early", f"models/{n}.param", 3) for n in (1, 2, 3)]
    run = Run(1, NIGHT, 0, 96, 300, ["source b: no such folder"], gaps=[Gap(96, "series", "too little history")])
    groups = [Group("file_damaged", "A file is damaged", "error", "Mend it.", 12, 12, files)]
    return Digest(
        run,
        ["--warehouse", "/srv/warehouse"],
        "/srv/warehouse/report.html",
        inventory=groups,
        headline="1.param cannot be read",
    )


def posted(content, to="keeper@example.org", report=None):
    return parse(mail.message(content, "Zoo audit <zooaudit@example.org>", Envelope(to, "key", NIGHT), report))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("busy_night", lambda: mail.content(busy_night(), "[zoo]")),
        ("first_audit", lambda: mail.content(first_audit(), "[zoo]")),
        ("heartbeat", lambda: mail.content(QUIET, "[zoo]")),
        ("failure", lambda: mail.content(failure("The disk is\nfull.", NIGHT, OPTIONS), "[zoo]")),
    ],
)
def test_whole_mails(name, content):
    message = posted(content())
    headers = [f"{key}: {value}" for key, value in message.items() if not key.startswith("Content-")]
    parts = [f"Part: {part.get_content_type()} {part['Content-ID'] or ''}".strip() for part in message.walk()]
    made = {f"{name}.txt": "\n".join([*headers, *parts, "", text(message)])}
    if message.is_multipart():
        made[f"{name}.html"] = text(message, "html")
    for file, found in made.items():
        if os.environ.get("REWRITE_GOLDEN"):
            (GOLDEN / file).write_text(found, encoding="utf-8")
        assert found == (GOLDEN / file).read_text(encoding="utf-8")


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def test_the_html_loads_only_its_own_small_charts():
    message = posted(mail.content(busy_night(), "[zoo]"))
    tags = Tags(text(message, "html")).tags
    images = {f"cid:{part['Content-ID'][1:-1]}": part.get_content() for part in message.walk() if part["Content-ID"]}
    assert [attrs["src"] for _, attrs in tags if "src" in attrs] == list(images)
    assert len(images) == 2
    assert not {"script", "link", "style"} & {tag for tag, _ in tags}
    for png in images.values():
        assert len(png) < 20_000
        assert len(Image.open(io.BytesIO(png)).getcolors()) > 3


def test_the_series_chart_marks_only_the_bad_nights():
    image = Image.open(io.BytesIO(mail.content(busy_night(), "").images["incident-41@zooaudit"])).convert("RGB")
    plot = [(x, y) for x in range(image.width * 4 // 5) for y in range(40, image.height)]
    red = [x for x, y in plot if image.getpixel((x, y))[0] - image.getpixel((x, y))[2] > 100]
    assert image.width * 0.74 < min(red) < image.width * 0.8  # night 29 of 30, on an axis of four fifths


def test_a_command_survives_the_shell():
    line = next(line for line in mail.content(busy_night(), "").text.splitlines() if "ack 41" in line)
    assert shlex.split(line.partition(":")[2]) == ["zooaudit", "ack", "41", "--days", "7", *OPTIONS]


@pytest.mark.parametrize(
    "name", ["<img src=x>\r\nBcc: x@example.org", "=?utf-8?q?=0ABcc:_x@example.org?=", "网\u2028络"]
)
def test_a_name_stays_text_wherever_it_appears(name):
    details = {"before": 1, "after": 2, "unit": name, "notes": [name], "culprits": [{"op_type": name, "added_s": 1}]}
    finding = Finding(1, name, name, name, 1, name, None, details)
    one = incident(1, name, finding, advice=name, owners=[name])
    run = replace(RUN, reasons=[name], gaps=[Gap(1, name, name)])
    news = Digest(run, [name], f'https://x/"{name}', [one], [one], one.groups, [one], [one])
    raw = mail.message(mail.content(news, "[zoo]"), "a@example.org", Envelope("b@example.org", "key", NIGHT))
    message = parse(raw)
    assert raw.isascii()
    assert message["Bcc"] is None
    assert len(message["Subject"].splitlines()) == 1
    assert not any(line.lstrip().startswith(("Bcc", "络")) for line in text(message).splitlines())
    tags = Tags(text(message, "html")).tags
    # A name that the chart's font cannot draw is left to the text.
    assert [attrs["src"] for tag, attrs in tags if tag == "img"] == ["cid:incident-1@zooaudit"] * name.isascii()


@pytest.mark.parametrize(
    "details",
    [
        {"before": 0, "after": 0, "noise": 0},
        {"before": -2, "after": 3, "unit": 7, "first_bad_at": "soon", "noise": 1e299},
        {"before": 1e-320, "after": 1e299, "unit": "s"},
        {"before": "a", "after": None, "notes": "text", "culprits": [1, {"added_s": "x"}], "changes": [{}, None]},
        {"before": float("nan"), "after": 10**400, "culprits": [{"added_s": -1}]},
    ],
)
@pytest.mark.parametrize("nights", [0, 5])
def test_odd_details_from_a_users_check_do_not_stop_the_mail(details, nights):
    points = [(NIGHT + timedelta(days=night), 0.0, None) for night in range(nights)]
    series = [Series("it", None, 0.0, None, None, points)] if nights else []
    told = [incident(1, "Odd", Finding(1, "it", "the message", details=details), series=series)]
    assert "the message" in mail.content(replace(QUIET, told=told), "").text


def test_the_report_is_attached_beside_the_body():
    message = posted(mail.content(busy_night(), ""), report="<p>5 µs</p>".encode())
    (attached,) = message.iter_attachments()
    assert (attached.get_filename(), attached.get_content()) == ("report.html", "<p>5 µs</p>")
    assert "9 models slower" in text(message, "html")


@pytest.mark.parametrize("with_profile", [True, False])
def test_the_operators_that_took_the_time_are_named_once(with_profile):
    culprits = [{"op_type": "Add", "added_s": 0.002}]
    series = slower("net", 10, 12, 3, culprits=culprits, notes=["The time went to Add +2 ms, by the profile p.json."])
    profile = Finding(41, "time per iteration", "an iteration: Add +2 ms", "p.json", details={"culprits": culprits})
    groups = [incident(41, "slower", finding).groups[0] for finding in (series, profile)[: 1 + with_profile]]
    assert repr(card(incident(41, "slower", groups=groups), []).parts).count("Add +2 ms") == 1
