from datetime import UTC, datetime

import pytest

from bot.contests.schedule import after_outage
from bot.contests.times import day_around, read_time, read_zone
from lm.errors import Refusal

NOW = datetime(2030, 1, 1, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("typed", "zone", "utc"),
    [
        ("2030-07-14 17:00", "Europe/Berlin", "2030-07-14 15:00:00"),
        ("2030-02-03 17:00 america/new_york", "Europe/Berlin", "2030-02-03 22:00:00"),
        ("2030-02-03T17:00+05:30", "", "2030-02-03 11:30:00"),
        ("2030-02-03T17:00:00-08:00", "", "2030-02-04 01:00:00"),
        ("2030-02-03T17:00:00.5Z", "", "2030-02-03 17:00:00"),
        ("2030-02-03 17:00 UTC+2", "", "2030-02-03 15:00:00"),
        ("2030-02-03 5pm utc", "", "2030-02-03 17:00:00"),
        ("3 Feb 2030, 5:30 PM", "UTC", "2030-02-03 17:30:00"),
        ("2030 3 Oct", "UTC", "2030-10-03 23:59:59"),
        ("3.2.2030 17:00", "UTC", "2030-02-03 17:00:00"),
        ("25/02/2030 00:00", "UTC", "2030-02-25 00:00:00"),
        ("2030-02-03", "UTC", "2030-02-03 23:59:59"),
        ("2030-02-03 23:59 AoE", "", "2030-02-04 11:59:59"),
        ("in 1 day 12h", "", "2030-01-02 12:00:00"),
        ("<t:1893459600:F>", "", "2030-01-01 01:00:00"),
    ],
)
def test_deadlines(typed, zone, utc):
    assert f"{datetime.fromtimestamp(read_time(typed, zone, NOW, is_end=True), UTC):%Y-%m-%d %H:%M:%S}" == utc


@pytest.mark.parametrize(
    ("typed", "zone", "cause"),
    [
        ("2030-02-03 17:00", "", "needs a time zone"),
        ("02/03/2030 17:00", "UTC", "not one clear time"),
        ("friday", "UTC", "not one clear time"),
        ("March 3", "UTC", "not one clear time"),
        ("2030-02-30", "UTC", "not one clear time"),
        ("9" * 40, "UTC", "not one clear time"),
        ("2030-02-03 17:00 EST", "UTC", "does not name one time zone"),
        ("2030-02-03 17:00 MSK", "UTC", "is not clear"),
        ("2030-03-31 02:30", "Europe/Berlin", "clocks change"),
        ("2030-10-27 02:30", "Europe/Berlin", "clocks change"),
        ("2300-02-03", "UTC", "two years"),
    ],
)
def test_doubtful_times_are_refused(typed, zone, cause):
    with pytest.raises(Refusal, match=cause):
        read_time(typed, zone, NOW, is_end=True)


def test_zones_and_days():
    assert [read_zone(typed) for typed in ("new york", "GMT", "-3")] == [
        "America/New_York",
        "UTC",
        "UTC-03:00",
    ]
    start, end = day_around(datetime(2030, 3, 31, 12, tzinfo=UTC).timestamp(), "Europe/Berlin")
    assert end - start == 23 * 3600


@pytest.mark.parametrize(
    ("down_at", "up_at", "deadline"),
    [
        (0, 6400, 10_000),
        (6000, 7000, 10_600),
        (9000, 9100, 10_100),
        (9900, 20_000, 20_100),
        (0, 20_000, 23_600),
        (10_000, 20_000, 10_000),
    ],
)
def test_only_lost_time_of_the_last_hour_is_given_back(down_at, up_at, deadline):
    assert after_outage(10_000, down_at, up_at) == deadline
