"""Times as teachers type them. One that could be read two ways is refused, never guessed."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from lm.errors import Refusal

FURTHEST_SECONDS = 2 * 366 * 86400
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_SPAN = (
    r"(\d{1,6}(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)"
)
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?", re.IGNORECASE)
_NAMED = {"utc": "UTC", "gmt": "UTC", "z": "UTC", "aoe": "UTC-12:00"}
_ZONE_AT_END = re.compile(
    r"(?:(?<=\d)Z|(?:(?<=:\d\d)|\s)(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|\s[A-Z]+/[A-Z][\w/+-]+|\s(?:[A-Z]{1,3}T|UTC|AoE|Z))$",
    re.IGNORECASE,
)
_MONTH_OR_DAY = re.compile(r"oct|sept|sat", re.IGNORECASE)  # These end in T too.
_EXAMPLE = "as in `YYYY-MM-DD 17:00`, or a span such as `90m`, `36h` or `7d`"


@cache
def zone_names() -> dict[str, str]:
    """Region/City names, by their lower case."""
    regional = (name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))
    return {name.lower(): name for name in sorted(regional)}


def read_zone(typed: str) -> str:
    """The zone's name as `zone_of` takes it. A city alone will do."""
    spelled = typed.strip().lower().replace(" ", "_")
    if offset := _OFFSET.fullmatch(spelled):
        return f"UTC{offset[1]}{int(offset[2]):02}:{offset[3] or '00'}"
    cities = [name for key, name in zone_names().items() if key.endswith(f"/{spelled}")]
    if name := _NAMED.get(spelled) or zone_names().get(spelled) or next(iter(cities), None):
        return name
    raise Refusal(
        f"“{typed[:40]}” does not name one time zone. Give a city, such as `America/New_York` or "
        "`Europe/Berlin`, which follows summer time, or an offset such as `UTC+5:30`."
    )


def zone_of(name: str) -> tzinfo:
    if offset := _OFFSET.fullmatch(name):
        return timezone(int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3])))
    return UTC if name in ("UTC", "") else ZoneInfo(name)


def split_zone(typed: str) -> tuple[str, str | None]:
    """The time without its zone, and the zone if it names one."""
    found = _ZONE_AT_END.search(typed := typed.strip())
    if not found or _MONTH_OR_DAY.fullmatch(found[0].strip()) or found[0].strip().lower() == "august":
        return typed, None
    return typed[: found.start()], read_zone(found[0])


def read_time(typed: str, zone: str | None, now: float, *, is_end: bool) -> float:
    """Unix seconds. As an end, a date alone and a time of 23:59 both include that day's last second."""
    if re.fullmatch(rf"(?:in |\+)?(?:{_SPAN} ?)+", typed.strip(), re.IGNORECASE):
        spans = re.findall(_SPAN, typed, re.IGNORECASE)
        moment = now + sum(float(count) * _UNITS[unit[0].lower()] for count, unit in spans)
    elif stamp := re.fullmatch(r"<t:(\d{1,11})(?::\w)?>", typed.strip()):
        moment = float(stamp[1])
    else:
        text, own_zone = split_zone(typed)
        clock = _wall_clock(text, is_end)
        if not (zone := own_zone or zone):
            raise Refusal(f"“{typed[:60]}” needs a time zone. Add one, such as `zone=Europe/Berlin`.")
        early, late = (clock.replace(tzinfo=zone_of(zone), fold=fold).timestamp() for fold in (0, 1))
        if early != late:
            raise Refusal(f"The clocks change at {clock:%H:%M} that day in {zone}. Choose another hour.")
        moment = early
    if moment > now + FURTHEST_SECONDS:
        raise Refusal(f"“{typed[:60]}” is more than two years away. Check the year.")
    return moment


def _wall_clock(text: str, is_end: bool) -> datetime:
    from dateutil import parser

    year_first = re.match(r"\d{4}", text)
    orders = [False] if year_first else [True] if re.match(r"\d\d?\.\d\d?\.", text) else [False, True]
    try:
        # Two defaults show up a missing part: only the hour may be missing.
        readings = [
            [parser.parse(text, default=default, dayfirst=day_first, ignoretz=True) for day_first in orders]
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3, 1))
        ]
    except (ValueError, ArithmeticError):
        readings = []
    if len({reading.date() for row in readings for reading in row}) != 1 or readings[0][0].year < 2000:
        raise Refusal(f"“{text[:60]}” is not one clear time. Write the year, month and day, {_EXAMPLE}.")
    if re.search(r"\b(?!AM\b|PM\b)[A-Z]{2,5}$|:\d\d ?[+-]\d", text):
        raise Refusal(f"The time zone in “{text[:60]}” is not clear. Give it as, say, `zone=Europe/Berlin`.")
    clock = readings[0][0]
    if is_end and (clock.hour != readings[1][0].hour or (clock.hour, clock.minute) == (23, 59)):
        return clock.replace(hour=23, minute=59, second=59, microsecond=999_000)
    return clock


def day_around(moment: float, zone: str) -> tuple[float, float]:
    """The midnights before and after."""
    midnight = datetime.fromtimestamp(moment, zone_of(zone)).replace(
        hour=0, minute=0, second=0, microsecond=0
    )
    return midnight.timestamp(), (midnight + timedelta(days=1)).timestamp()


def written(moment: float, zone: str) -> str:
    return datetime.fromtimestamp(moment, zone_of(zone)).isoformat(" ", "seconds")


def span_text(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return " ".join(filter(None, [f"{minutes} min" * bool(minutes), f"{rest} s" * bool(rest or not minutes)]))
