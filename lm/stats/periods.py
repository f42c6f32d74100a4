"""Dates as a handful of named periods."""

from collections.abc import Sequence

import numpy as np

from lm.arrays import Offsets

_MOST_PERIODS = 26
# A unit of NumPy's, and how many of them make a period.
_STEPS = (
    ("h", 1),
    ("D", 1),
    ("D", 7),
    ("M", 1),
    ("M", 3),
    *(("Y", years) for years in (1, 2, 5, 10, 25, 100, 1000)),
)
_FROM_ROUND_START = {"h": 0, "D": 3, "M": 0, "Y": 1970}  # NumPy counts from Thursday, 1 January 1970.


def periods(times: Sequence[int | None]) -> tuple[list[str], Offsets]:
    """The shortest periods of which at most 26 span these Unix times, and each time's period (-1 for None).

    A period is named by its start in UTC. Those without a time are listed too, so the list is an even scale.
    """
    seconds = np.array(times, np.float64)
    dated = ~np.isnan(seconds)
    indices = np.full(len(seconds), -1)
    if not dated.any():
        return [], indices
    moments = seconds[dated].astype(np.int64).astype("datetime64[s]")
    for unit, step in _STEPS:
        first, last = _period(np.array([moments.min(), moments.max()]), unit, step)
        if last - first < _MOST_PERIODS:
            break
    indices[dated] = _period(moments, unit, step) - first
    starts = (np.arange(first, last + 1) * step - _FROM_ROUND_START[unit]).astype(f"datetime64[{unit}]")
    suffix = ":00" if unit == "h" else "s" if (unit, step) == ("Y", 10) else ""
    return [str(start).replace("T", " ") + suffix for start in starts], indices


def _period(moments: np.ndarray, unit: str, step: int) -> Offsets:
    return (moments.astype(f"datetime64[{unit}]").astype(np.int64) + _FROM_ROUND_START[unit]) // step
