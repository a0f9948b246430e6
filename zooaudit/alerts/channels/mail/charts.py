"""A small PNG for an incident: its worst series, else the operators that added time, else before against after."""

import io
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from zooaudit.alerts.channels.mail import words
from zooaudit.alerts.details import moment, number
from zooaudit.alerts.news import Finding, Incident
from zooaudit.core.wording import quantity, safe

WIDTH = 440
"""In CSS pixels: narrow enough that its text is still legible when a phone shrinks it."""
SCALE = 4
"""Drawn this much larger and halved, which smooths the lines and leaves two pixels for each on a sharp screen."""
INK, MUTED, BASE, BAND, BAD = "#1f2933", "#616e7c", "#9aa5b1", "#e9edf1", "#c2410c"
NOISE_BAND = 2
MOST_BARS = 5
Point = tuple[float, float]


class Chart(NamedTuple):
    png: bytes
    caption: str
    width: int = WIDTH


class Canvas:
    def __init__(self, height: int) -> None:
        self._image = Image.new("RGB", (WIDTH * SCALE, height * SCALE), "white")
        self._draw = ImageDraw.Draw(self._image)
        self._font = ImageFont.load_default(13 * SCALE)

    def box(self, corner: Point, opposite: Point, colour: str) -> None:
        xs, ys = (sorted(value * SCALE for value in pair) for pair in zip(corner, opposite, strict=True))
        self._draw.rectangle((xs[0], ys[0], xs[1], ys[1]), fill=colour)

    def line(self, points: Sequence[Point], colour: str, width: float = 1) -> None:
        self._draw.line([(x * SCALE, y * SCALE) for x, y in points], colour, round(width * SCALE), joint="curve")

    def dot(self, at: Point, colour: str) -> None:
        self._draw.circle((at[0] * SCALE, at[1] * SCALE), 2.5 * SCALE, fill=colour)

    def text(self, at: Point, text: str, colour: str = MUTED, anchor: str = "lm", room: float = WIDTH) -> None:
        """Pillow's own font has little beyond ASCII."""
        text = safe(text[:200]).replace("µ", "u").replace("…", "...").encode("ascii", "replace").decode()
        while len(text) > 4 and self._font.getlength(text) > room * SCALE:
            text = f"{text[:-4]}..."
        self._draw.text((at[0] * SCALE, at[1] * SCALE), text, colour, self._font, anchor)

    def png(self) -> bytes:
        out = io.BytesIO()
        self._image.reduce(2).quantize(64, Image.Quantize.MAXCOVERAGE).save(out, "PNG")
        return out.getvalue()


def chart(incident: Incident) -> Chart | None:
    """None if its findings have no figures."""
    if not incident.groups:
        return None
    findings = incident.groups[0].findings
    worst, figures = findings[0], words.figures(findings[0])
    if figures and len(incident.points) > 2:
        return _series(worst, incident.points, *figures)
    if blamed := [row for row in words.culprits(worst) if row["added_s"] > 0][:MOST_BARS]:
        bars = [(words.operator(row), 0.0, row["added_s"], words.signed(row["added_s"])) for row in blamed]
        return Chart(_bars(bars), "Time added, by operator.")
    _, names = words.shared_ending([finding.subject for finding in findings[:MOST_BARS]])
    measured = zip(names, map(words.figures, findings), strict=False)
    pairs = [(name, *pair) for name, pair in measured if pair and min(pair) > 0]
    if bars := [(name, 1.0, new / old, words.share(new / old - 1, "+")) for name, old, new in pairs if new < old * 1e9]:
        return Chart(_bars(bars), "The change, as a share of the value before.")
    return None


def _series(finding: Finding, points: Sequence[tuple[datetime, float]], before: float, after: float) -> Chart | None:
    left, right, top, bottom = 4, WIDTH - 84, 22, 116
    unit, first_bad = finding.details.get("unit"), moment(finding.details.get("first_bad_at"))
    spread = abs(before * (number(finding.details.get("noise")) or 0)) * NOISE_BAND
    values = [before - spread, before + spread, after, *(value for _, value in points)]
    low, high, start, end = min(values), max(values), points[0][0], points[-1][0]
    if number(high - low) is None:
        return None

    def x(at: datetime) -> float:
        return left + (right - left) * ((at - start) / (end - start))

    def y(value: float) -> float:
        return bottom - (bottom - top) * ((value - low) / (high - low) if high > low else 0.5)

    canvas = Canvas(148)
    canvas.box((left, y(before - spread)), (right, y(before + spread)), BAND)
    canvas.line([(left, y(before)), (right, y(before))], BASE)
    if first_bad and start <= first_bad <= end:
        for dash in range(4, bottom + 4, 6):
            canvas.line([(x(first_bad), dash), (x(first_bad), dash + 3)], BAD)
        side, anchor = (-6, "rm") if x(first_bad) > WIDTH / 3 else (6, "lm")
        canvas.text((x(first_bad) + side, 9), f"first bad {first_bad:%m-%d}", BAD, anchor)
    canvas.line([(x(at), y(value)) for at, value in points], INK, 1.5)
    for at, value in points:
        if at >= (first_bad or end):
            canvas.dot((x(at), y(value)), BAD)
    apart = y(after) if abs(y(after) - y(before)) >= 14 else y(before) + (-14 if after >= before else 14)
    canvas.text((right + 8, y(before)), quantity(before, unit), room=76)
    canvas.text((right + 8, apart), quantity(after, unit), BAD, room=76)
    canvas.text((left, 135), f"{start:%Y-%m-%d}")
    canvas.text((right, 135), f"{end:%Y-%m-%d}", anchor="rm")
    band = " and twice its usual noise" if spread else ""
    return Chart(canvas.png(), f"{words.clip(finding.subject, words.LONGEST_NAME)}, with its baseline{band} in grey.")


def _bars(bars: Sequence[tuple[str, float, float, str]]) -> bytes:
    """Each has a name, an old and a new length, and a label."""
    row, room = 36, WIDTH - 76
    longest = max(max(old, new) for _, old, new, _ in bars)
    canvas = Canvas(row * len(bars))
    for place, (name, old, new, label) in enumerate(bars):
        top = place * row
        old, new = old / longest * room, new / longest * room
        canvas.text((0, top + 9), name, INK)
        canvas.box((0, top + 20), (max(old, new), top + 28), BAD if new > old else BAND)
        if old:
            canvas.box((0, top + 20), (min(old, new), top + 28), BASE)
        canvas.text((max(old, new) + 6, top + 24), label, BAD)
    return canvas.png()
