"""Dates as files spell them. One that could be read two ways is left out, never guessed."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache

from bot.corpora.readers.findings import Findings

_NUMERIC = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)\.?")
_CLOCK = re.compile(
    r"[ T,]+(?:at )?(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*(?:([ap])\.?m\.?)?"
    r"\s*(?:Z|UTC|GMT)?\s*(?:([+-])(\d\d):?(\d\d)?)?$",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+(\.\d+)?")
_LAST_SECOND = 32_503_680_000  # The year 3000.


class DateReader:
    """Reads one column. Its first values may prove whether days or months come first."""

    def __init__(self, sample: Iterable[object], findings: Findings) -> None:
        self._findings = findings
        dates = [date for value in sample if (date := _NUMERIC.match(str(value).strip()))]
        day_first = any(int(date[1]) > 12 for date in dates)
        month_first = any(int(date[3]) > 12 for date in dates)
        self._day_first = day_first if day_first != month_first else None

    def read(self, value: object) -> int | None:
        """Unix seconds. A time with no zone is taken as UTC."""
        if type(value) is str and len(value) > 19 and value[10] == "T":  # As exports have it: by the million.
            try:
                if (moment := datetime.fromisoformat(value)).tzinfo:
                    return int(moment.timestamp())
            except (ValueError, OverflowError):
                pass
        if value is None or not (text := str(value).strip()):
            return None
        try:
            return int(self._seconds(text))
        except (ValueError, OverflowError):
            self._findings.note(
                "Dates that are ambiguous, like 01/02/2024, or unreadable were left out, and their text "
                "kept. Write dates as 2024-02-01 to keep them."
            )
            return None

    def _seconds(self, text: str) -> float:
        if len(text) > 60:
            raise ValueError(text)
        if "-" not in text and len(text) != 8 and _NUMBER.fullmatch(text):
            return _from_number(float(text))
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            clock = _CLOCK.search(text)
            day = _midnight(text[: clock.start()] if clock else text, self._day_first)
            if day is None:
                raise
            return day + (_into_day(clock) if clock else 0)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _from_number(number: float) -> float:
    if 1000 <= number < 3000:
        return datetime(int(number), 1, 1, tzinfo=UTC).timestamp()
    for per_second in (1, 1000):
        if 1e8 <= number / per_second < _LAST_SECOND:
            return number / per_second
    raise ValueError(number)


def _into_day(clock: re.Match[str]) -> int:
    hour, minute, second, half, sign, zone_hours, zone_minutes = clock.groups("0")
    hours = int(hour) if half == "0" else int(hour) % 12 + 12 * (half in "pP")
    zone = (int(zone_hours) * 3600 + int(zone_minutes) * 60) * (-1 if sign == "-" else 1)
    return hours * 3600 + int(minute) * 60 + int(second) - zone


@lru_cache(maxsize=4096)
def _midnight(day: str, day_first: bool | None) -> float | None:
    from dateutil import parser

    if numeric := _NUMERIC.fullmatch(day):
        if day_first is None and numeric[2] == ".":
            day_first = True
    else:
        day_first = False  # A month in words, or the year first, leaves no doubt.
    orders = (True, False) if day_first is None else (day_first,)
    try:
        # Two different defaults show up a date that lacks a part.
        readings = {
            parser.parse(day, dayfirst=order, default=default, ignoretz=True)
            for order in orders
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        }
    except (ValueError, ArithmeticError):
        return None
    return readings.pop().replace(tzinfo=UTC).timestamp() if len(readings) == 1 else None
