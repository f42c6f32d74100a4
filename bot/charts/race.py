"""A contest over time: each team's best score so far, as a staircase going down."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING, NamedTuple

from bot.charts import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HEIGHT = 600
_LEFT, _RIGHT, _BOTTOM = 96, 270, 56
_LABEL_GAP = 27
_FIELD = "#596070"
_SHORTEST_SECONDS = 120
_MINUTES, _HOURS, _DAYS = (1, 2, 5, 15, 30), (1, 3, 6), (1, 2, 4, 7, 14, 28, 56, 91, 182)
_TICKS = [*(60 * n for n in _MINUTES), *(3600 * n for n in _HOURS), *(86400 * n for n in _DAYS)]


class Runner(NamedTuple):
    name: str
    gains: Sequence[tuple[float, float]]  # The Unix time and the score of each.
    place: int  # On the board, or 0 for one of the unnamed field.


def race_chart(
    title: str,
    runners: Sequence[Runner],
    baselines: Sequence[tuple[str, float]],
    end: float,
    zone: tzinfo,
    *,
    subtitle: str = "",
) -> bytes:
    """The scale follows the named runners and the best baseline, so one wild entry cannot flatten it."""
    from matplotlib.collections import LineCollection

    figure = style.new_figure(title, subtitle, _HEIGHT)
    axes = style.new_axes(figure, left=_LEFT, bottom=_BOTTOM)
    box = axes.get_position()
    axes.set_position((box.x0, box.y0, 1 - (_LEFT + _RIGHT) / style.WIDTH, box.height))
    times = [time for runner in runners for time, _ in runner.gains]
    span = max(max(end, *times) - min(times), _SHORTEST_SECONDS)
    end = min(times) + span * 1.02
    _time_axis(axes, min(times) - span * 0.04, end, zone)

    named = [runner for runner in runners if runner.place]
    latest = [runner.gains[-1][1] for runner in named] + [min(score for _, score in baselines)]
    ceiling = max(*latest, 2 * min(latest))
    seen = [score for runner in runners for _, score in runner.gains] + [score for _, score in baselines]
    low, high = min(seen), max(score for score in seen if score <= ceiling)
    _score_axis(axes, low, high)

    field = [_stairs(runner, end) for runner in runners if not runner.place]
    faintness = min(max(4 / max(len(field), 1) ** 0.5, 0.15), 1)  # A large class becomes a haze.
    axes.add_collection(LineCollection(field, colors=_FIELD, linewidths=1.2, alpha=faintness), autolim=False)
    labels = []
    for name, score in baselines:
        if score <= high:
            axes.axhline(score, color=style.MUTED, linestyle=(0, (4, 3)), linewidth=2)
            labels.append((score, name, style.MUTED))
    for index, runner in reversed(list(enumerate(named))):
        colour = style.colour(index)
        axes.plot(*zip(*_stairs(runner, end), strict=True), color=colour)
        axes.plot(*zip(*runner.gains, strict=True), "o", color=colour, markersize=9)
        name = style.legible(runner.name, width=_RIGHT - 30, size=style.SMALL_SIZE, number=runner.place)
        labels.append((runner.gains[-1][1], name, colour))

    labels.reverse()
    labels.sort(key=lambda label: label[0])
    wanted = [_HEIGHT - axes.transData.transform((end, score))[1] for score, _, _ in labels]
    for y, (_, name, colour) in zip(_apart(wanted), labels, strict=True):
        style.write(figure, style.WIDTH - _RIGHT + 12, y, name, size=style.SMALL_SIZE, colour=colour)
    return style.png(figure)


def _stairs(runner: Runner, end: float) -> list[tuple[float, float]]:
    untils = [time for time, _ in runner.gains[1:]] + [end]
    return [
        (x, score) for (time, score), until in zip(runner.gains, untils, strict=True) for x in (time, until)
    ]


def _apart(wanted: Sequence[float]) -> list[float]:
    """Heights for labels given from the bottom up, moved until none overlaps the next or the heading."""
    heights: list[float] = []
    for index, y in enumerate(wanted):
        room_above = style.HEADER + _LABEL_GAP * (len(wanted) - 1 - index)
        heights.append(max(min(y, heights[-1] - _LABEL_GAP) if heights else y, room_above))
    return heights


def _score_axis(axes: Axes, low: float, high: float) -> None:

    if high > 4 * low:
        axes.set_yscale("log")
        axes.set_ylim(low / 1.15, high * 1.15)
    else:
        margin = max((high - low) * 0.08, low * 0.01)
        axes.set_ylim(low - margin, high + margin)
    style.place_ticks(axes.yaxis, log=axes.get_yscale() == "log")
    axes.yaxis.set_major_formatter(
        lambda value, _: f"{value:.4g}" if value < 1000 else style.short_number(value)
    )


def _time_axis(axes: Axes, start: float, end: float, zone: tzinfo) -> None:
    step = next((step for step in _TICKS if (end - start) / step <= 5), _TICKS[-1])
    offset = datetime.fromtimestamp(end, zone).utcoffset()
    shift = offset.total_seconds() if offset else 0
    ticks = [
        tick * step - shift
        for tick in range(int((start + shift) // step) + 1, int((end + shift) // step) + 1)
    ]
    # Noon names the day even where the clocks changed since.
    pattern, into = ("%d %b", 43200) if step >= 86400 else ("%H:%M", 0)
    axes.set_xticks(ticks, [datetime.fromtimestamp(tick + into, zone).strftime(pattern) for tick in ticks])
    axes.set_xlim(start, end)
