"""Survival or cumulative incidence curves, over a table of the number at risk."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from aucuba_engine.analyses.panels import named
from aucuba_engine.analyses.survival.groups import Grouping
from aucuba_engine.analyses.survival.horizons import shown_unit, time_axis
from aucuba_engine.analyses.survival.judged import has_competing
from aucuba_engine.report.message import Message, Text
from aucuba_engine.report.numbers import format_number
from aucuba_engine.report.plot import (
    Axis,
    Band,
    Label,
    Limits,
    Line,
    Mark,
    Plot,
    Points,
    Reframe,
    Series,
    drawable,
    palette_colour,
)
from aucuba_engine.stats.arrays import Bools, Floats
from aucuba_engine.stats.censoring import LifeTable
from aucuba_engine.stats.curve import from_zero
from aucuba_engine.stats.intervals import Estimate
from aucuba_engine.study.parts import time_scale
from aucuba_engine.study.study import Study

# The height of a line of the number-at-risk table, where the curves' height is 1.
LINE = 0.1
MOST_CENSOR_MARKS = 200


class Group(NamedTuple):
    name: str
    marks: list[Mark]
    # The times at which patients leave, and how many are at risk at each.
    times: Floats
    at_risk: Floats


def survival_plot(
    study: Study, grouping: Grouping, table: LifeTable, incidence: Estimate, verdict: Iterable[Text]
) -> Plot:
    """The legend gives the `verdict` after the last group's name."""
    rising, times = has_competing(study), grouping.follow_up.times / time_scale(study.plan)
    groups = []
    for k, name in enumerate(grouping.names):
        if followed := np.count_nonzero(table.at_risk[k]):
            curves = np.array([part[k, :followed] for part in incidence])
            # No interval exists at 0% or 100%, where the band closes on the curve.
            curves = np.where(np.isnan(curves), curves[0], curves)
            details = tuple(verdict) if name == grouping.names[-1] else ()
            label = f"{grouping.subject} {name}"
            series = Series(label, palette_colour(k), key=label, details=details)
            marks = _curve(series, times[:followed], curves, table.censored[k, :followed] > 0, rising)
            groups.append(Group(name, [*marks], times, np.append(table.at_risk[k], 0)))
    caption = Message("Cumulative incidence") if rising else Message("Kaplan-Meier curves")
    plot = Plot(
        *named("kaplan_meier", caption, grouping.title),
        time_axis(study.plan, 0, float(times[-1]) or 1.0),
        Axis(Message("Cumulative incidence") if rising else Message("Free of the event"), (0, 1), "percent"),
        (),
        "upper left" if rising else "upper right",
    )
    return _with_table(plot, groups, shown_unit(study.plan) == "months", None, None)


def _with_table(plot: Plot, groups: list[Group], months: bool, x: Limits | None, y: Limits | None) -> Plot:
    """The curves within the limits, and beneath them the numbers at risk at each tick."""
    (first, last), (low, high) = x or plot.x.limits, y or plot.y.limits
    ticks, width, line = _round_steps(first, last, months=months), last - first, LINE * (high - low)
    marks: list[Mark] = [Label(Message("Number at risk"), first - 0.04 * width, low - 1.2 * line, "left")]
    lines: list[tuple[float, Text]] = [(at, f"{100 * at:.4g}%") for at in _round_steps(low, high, most=7)]
    for place, group in enumerate(groups):
        height = low - (2.2 + place) * line
        at_risk = group.at_risk[np.searchsorted(group.times, ticks * (1 - 1e-12))]
        marks += (_within(mark, last, low) for mark in group.marks)
        marks += [Label(format_number(n, "count"), at, height) for at, n in zip(ticks, at_risk, strict=True)]
        lines.append((height, group.name))
    labels = tuple((float(at), format_number(at, "significant")) for at in ticks)
    return replace(
        plot,
        x=replace(plot.x, limits=(first - 0.07 * width, last + 0.05 * width), ticks=labels),
        y=replace(plot.y, limits=(lines[-1][0] - 0.7 * line, high + 0.3 * line), ticks=tuple(lines)),
        marks=tuple(marks),
        reframe=Reframe((first, last), (low, high), partial(_with_table, plot, groups, months)),
    )


def _within(mark: Mark, last: float, low: float) -> Mark:
    """Up to the last time, and out of the table."""
    assert isinstance(mark, Band | Line | Points)
    # A curve keeps one more point, which carries its step on to the limit.
    kept = slice(np.count_nonzero(mark.x <= last) + (not isinstance(mark, Points)))
    x = np.minimum(mark.x[kept], last)
    if isinstance(mark, Band):
        return replace(mark, x=x, low=np.maximum(mark.low[kept], low), high=np.maximum(mark.high[kept], low))
    shown = mark.y[kept] >= low - 1e-9
    if isinstance(mark, Line):
        # The step that crosses the limit is drawn as far as it.
        shown = np.convolve(shown, [1, 1, 1])[1:-1] > 0
    return replace(mark, x=x, y=np.where(shown, np.maximum(mark.y[kept], low), np.nan))


def _curve(series: Series, times: Floats, incidence: Floats, censored: Bools, rising: bool) -> Iterator[Mark]:
    """`incidence` holds the curve and its two limits."""
    heights = from_zero(incidence) if rising else 1 - from_zero(incidence)[[0, 2, 1]]
    steps = np.flatnonzero(np.diff(heights[0]))
    steps = steps[drawable(times[steps], incidence[0, steps])]
    x = np.concatenate([[0], np.repeat(times[steps], 2), times[-1:]])
    y, low, high = np.repeat(heights[:, np.append(0, steps + 1)], 2, axis=1)
    yield from (Band(series, x, low, high), Line(series, x, y))
    marked = np.flatnonzero(censored)
    marked = marked[drawable(times[marked], most=MOST_CENSOR_MARKS)]
    yield Points(series, times[marked], heights[0, marked + 1], "tick")


def _round_steps(first: float, last: float, most: int = 9, *, months: bool = False) -> Floats:
    width = last - first
    steps = [step * 10 ** np.floor(np.log10(width / most)) for step in (1, 2, 5, 10, 20)]
    if months and 12 <= width < 420:
        steps = [3, 6, 12, 24, 36, 60]
    step = next(step for step in steps if width / step < most)
    return step * np.arange(np.ceil(first / step - 1e-9), np.floor(last / step + 1e-9) + 1) + 0.0
