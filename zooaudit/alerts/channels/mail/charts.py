"""A small PNG for an incident: its worst series, else the operators that added time, else before against after."""

import io
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from zooaudit.alerts.cards import LONGEST_NAME, Card
from zooaudit.alerts.charts import Chart
from zooaudit.core.wording import clip, safe

WIDTH = 440
"""In CSS pixels: narrow enough that its text is still legible when a phone shrinks it."""
SCALE = 4
"""Drawn this much larger and halved, which smooths the lines and leaves two pixels for each on a sharp screen."""
INK, MUTED, BASE, BAND, BAD = "#1f2933", "#616e7c", "#9aa5b1", "#e9edf1", "#c2410c"
MOST_BARS = 5
AS_ASCII = str.maketrans({"µ": "u", "×": "x", "…": "..."})
Point = tuple[float, float]


class Picture(NamedTuple):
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
        text = _drawable(text) or ""
        while len(text) > 4 and self._font.getlength(text) > room * SCALE:
            text = f"{text[:-4]}..."
        self._draw.text((at[0] * SCALE, at[1] * SCALE), text, colour, self._font, anchor)

    def png(self) -> bytes:
        out = io.BytesIO()
        self._image.reduce(2).quantize(64, Image.Quantize.MAXCOVERAGE).save(out, "PNG")
        return out.getvalue()


def _drawable(text: str) -> str | None:
    """None if Pillow's own font, which has little beyond ASCII, cannot show it. The mail's text has it anyway."""
    text = safe(text[:200]).translate(AS_ASCII)
    return text if text.isascii() else None


def picture(card: Card) -> Picture | None:
    """None if its findings have no figures, or if bars would lack their names."""
    if card.figures and card.charts and len((chart := card.charts[0]).dots) > 2:
        band = " and twice its usual noise" if chart.band else ""
        return Picture(
            _series(chart), f"{clip(chart.name, LONGEST_NAME)}, up to its newest value. Grey is its baseline{band}."
        )
    if bars := [(each.label, 0.0, each.added_s, each.added) for each in card.culprits if each.added_s > 0]:
        return _bars(bars[:MOST_BARS], "Time added, by operator.")
    moved = [(name, each) for name, each in card.figures if each.before > 0 and 0 < each.after < each.before * 1e9]
    if bars := [(name, 1.0, each.after / each.before, each.change) for name, each in moved]:
        return _bars(bars[:MOST_BARS], "The change, as a share of the value before.")
    return None


def _series(chart: Chart) -> bytes:
    canvas, right = Canvas(148), WIDTH - 84

    def at(x: float, y: float) -> Point:
        return x / 100 * right, 14 + y / 100 * 110

    if chart.band:
        canvas.box(at(0, chart.band[0]), at(100, sum(chart.band)), BAND)
    newest_y = at(0, chart.newest.at)[1]
    if chart.baseline:
        canvas.line([at(0, chart.baseline.at), end := at(100, chart.baseline.at)], BASE)
        canvas.text((right + 6, end[1]), chart.baseline.label, room=78)
        if abs(newest_y - end[1]) < 14:  # the two labels would overlap
            newest_y = end[1] + (-14 if newest_y <= end[1] else 14)
    canvas.text((right + 6, newest_y), chart.newest.label, BAD, room=78)
    if chart.first_bad:
        x = at(chart.first_bad.at, 0)[0]
        for dash in range(4, 122, 6):
            canvas.line([(x, dash), (x, dash + 3)], BAD)
        side, anchor = (-6, "rm") if x > WIDTH / 3 else (6, "lm")
        canvas.text((x + side, 9), f"first bad {chart.first_bad.label}", BAD, anchor)
    canvas.line([at(x, y) for x, y, *_ in chart.dots], INK, 1.5)
    for x, y, is_bad, _ in chart.dots:
        if is_bad:
            canvas.dot(at(x, y), BAD)
    for date, anchor in zip(chart.dates, ("lm", "rm"), strict=False):
        canvas.text((4 if anchor == "lm" else at(date.at, 0)[0], 137), date.label, anchor=anchor)
    return canvas.png()


def _bars(bars: Sequence[tuple[str, float, float, str]], caption: str) -> Picture | None:
    """Each has a name, an old and a new length, and a label."""
    if any(_drawable(name) is None for name, *_ in bars):
        return None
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
    return Picture(canvas.png(), caption)
