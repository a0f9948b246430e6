"""Dates and times as people, spreadsheets and programs write them, as microseconds since 1970 in UTC."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from zooaudit.reading.contract import Rejected
from zooaudit.reading.tabular import Ambiguous

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_MICROSECOND = timedelta(microseconds=1)
_NUMBER = re.compile(r"\d+([.,]\d+)?([eE]\+?\d+)?", re.ASCII)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)(?!\d)日?[-_T,. ]*(.*)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|(?<!-)\d\d)(?![\d:])[-_T, ]*(.*)")
_CUT = re.compile(r"\d{4}-(0\d-\d|\d\d-\d\d(T|[T ]\d\d?(:\d?)?))")
_MONTH = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.I)
# Abbreviations with several meanings, such as CST, IST and BST, are left to the `timezone` setting.
_ZONE_HOURS = {"CET": 1, "CEST": 2, "JST": 9, "KST": 9, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7}


def proven_order(text: str) -> str | None:
    """`dmy` or `mdy`, if the text is a date that can be read in that way only."""
    if found := _YEAR_LAST.fullmatch(text):
        first, second = int(found[1]), int(found[3])
        if 1 <= min(first, second) <= 12 < max(first, second) <= 31:
            return "dmy" if first > 12 else "mdy"
    return None


def order_of(texts: Iterable[str]) -> str | None:
    """The order that the dates of a column prove. In 25/03/14 the year may stand first; it is the part that stays."""
    first_seen, order = None, None
    for text in texts:
        found = _YEAR_LAST.fullmatch(text)
        if not found:
            continue
        order = order or proven_order(text)
        if order == "mdy" or (order and not _may_start_with_year(found)):
            return order
        first_seen = first_seen or found
        if order and found[3] == first_seen[3] and (found[1] == first_seen[1]) != (found[4] == first_seen[4]):
            return "ymd" if found[1] == first_seen[1] else order
    return None


def _may_start_with_year(found: re.Match[str]) -> bool:
    return found[2] == "/" and len(found[1]) == len(found[4]) == 2 and int(found[3]) <= 12 and 1 <= int(found[4]) <= 31


class Clock:
    """Reads the times of one file. `order` is asked only about dates like 03/04/2026."""

    def __init__(self, zone: str | None = None, order: Callable[[], str | None] = lambda: None) -> None:
        try:
            self._zone: tzinfo = ZoneInfo(zone) if zone else UTC
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise Rejected("bad_setting", f"`timezone` is {zone!r}, not a name such as Europe/Berlin") from None
        self._order = order
        self.micros = lru_cache(maxsize=2**14)(self._micros)
        """Raises ValueError with a message for people."""

    def _micros(self, text: str) -> int:
        try:
            moment = self._parse(" ".join(text.split())) if len(text) < 100 else None
            if isinstance(moment, datetime):
                aware = moment if moment.tzinfo else moment.replace(tzinfo=self._zone)
                return (aware.astimezone(UTC) - _EPOCH) // _MICROSECOND
            if moment:
                return (moment - _EPOCH.date()) // _MICROSECOND
        except Ambiguous as error:
            raise Ambiguous(f"{text!r} {error}") from None
        except _Unsettled as error:
            raise ValueError(f"{text!r} {error}") from None
        except (ValueError, ArithmeticError):
            pass
        raise ValueError(f"{text[:80]!r} is not a date or time")

    def _parse(self, text: str) -> date | None:
        if re.fullmatch(r"20\d{6}[-_]\d{6}", text):
            return datetime.fromisoformat(f"{text[:8]}T{text[9:]}")
        if _NUMBER.fullmatch(text):
            return _from_number(text.replace(",", "."))
        if found := _YEAR_FIRST.fullmatch(text):
            if _CUT.fullmatch(text):
                return None
            day, rest = date(int(found[1]), int(found[2]), int(found[3])), found[4]
        elif (found := _YEAR_LAST.fullmatch(text)) and _may_start_with_year(found) and self._order() in (None, "ymd"):
            if self._order() is None:
                raise Ambiguous('may start with the day, month or year; `date_order` ("dmy" or "mdy") settles it')
            day, rest = date(2000 + int(found[1]), int(found[3]), int(found[4])), found[5]
        elif found:
            day, rest = self._day(int(found[1]), int(found[3]), int(found[4]), found[2]), found[5]
        elif _MONTH.search(text):
            return self._in_words(text)
        else:
            return datetime.fromisoformat(text) if "T" in text else None
        if not rest:
            return day
        rest = re.sub(r"^(\d\d)[-.](\d\d)[-.](\d\d)", r"\1:\2:\3", rest)
        try:
            return datetime.fromisoformat(f"{day}T{rest}")
        except ValueError:
            return self._in_words(f"{day} {rest}") if ":" in rest else None

    def _day(self, first: int, second: int, year: int, separator: str) -> date:
        year += 0 if year > 99 else 2000 if year < 70 else 1900
        # No country writes the month first with dots.
        order = "dmy" if first == second else self._order() or ("dmy" if separator == "." else None)
        if order is None and max(first, second) <= 12:
            raise Ambiguous('may have the day or the month first; `date_order` ("dmy" or "mdy") settles it')
        day, month = (second, first) if order == "mdy" else (first, second)
        if day <= 12 < month <= 31:
            raise _Unsettled(f"does not fit the order {order}, which `date_order` or other rows give")
        return date(year, month, day)

    def _in_words(self, text: str) -> date | None:
        from dateutil import parser

        # dateutil takes GMT+3 as POSIX does, for three hours behind.
        text = re.sub(r"(GMT|UTC) ?(?=[-+]\d)| \([A-Za-z ]+\)$", "", text)
        # It also fills gaps from the default, so a date is complete only if two defaults agree.
        one, other = (
            parser.parse(text, default=default, tzinfos=self._named_zone)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3, 1))
        )
        if one.date() != other.date():
            return None
        return one if one.hour == other.hour else one.date()

    def _named_zone(self, name: str | None, offset: int | None) -> tzinfo | int | None:
        if offset is not None or name is None:
            return offset
        if name in _ZONE_HOURS:
            return _ZONE_HOURS[name] * 3600
        if self._zone is UTC:
            raise _Unsettled(f"is in the time zone {name}, which is not known or not unique; `timezone` settles it")
        return self._zone


class _Unsettled(Exception):
    """A time that needs a setting."""


def _from_number(text: str) -> date | None:
    """Spreadsheet days, compact dates, and seconds or their fractions since 1970."""
    number = float(text)
    if 30_000 <= number < 80_000:
        moment = _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
        return moment.date() if number.is_integer() else moment
    if text.isdigit() and text.startswith(("19", "20")) and len(text) in (8, 12, 14):
        return date.fromisoformat(text) if len(text) == 8 else datetime.fromisoformat(f"{text[:8]}T{text[8:]}")
    if re.fullmatch(r"20[0-4]\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d", text):  # a day and an hour, not seconds after 2033
        return datetime.strptime(text, "%Y%m%d%H")
    if re.fullmatch(r"\d(\.\d{,6})?[eE].*", text):
        raise _Unsettled("is a timestamp that a spreadsheet has rounded")
    for per_second in (1, 1e3, 1e6, 1e9):
        if 3e8 <= number / per_second < 5e9:
            return _EPOCH + timedelta(seconds=number / per_second)
    return None
