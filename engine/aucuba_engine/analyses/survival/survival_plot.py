"""Survival or cumulative incidence curves, over a table of the number at risk."""

from collections.abc import Iterator
from dataclasses import replace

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
    Line,
    Mark,
    Plot,
    Points,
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


def survival_plot(study: Study, grouping: Grouping, table: LifeTable, incidence: Estimate) -> Plot:
    rising, plan = has_competing(study), study.plan
    times = grouping.follow_up.times / time_scale(plan)
    last = float(times[-1]) or 1.0
    ticks = _round_times(last, months=shown_unit(plan) == "months")
    marks: list[Mark] = [Label(Message("Number at risk"), -0.04 * last, -1.2 * LINE, "left")]
    lines: list[tuple[float, Text]] = [(k / 5, f"{20 * k}%") for k in range(6)]
    for k, name in enumerate(grouping.names):
        followed = np.count_nonzero(table.at_risk[k])
        if not followed:
            continue
        curves = np.array([part[k, :followed] for part in incidence])
        # No interval exists at 0% or 100%, where the band closes on the curve.
        curves = np.where(np.isnan(curves), curves[0], curves)
        series = Series(f"{grouping.subject} {name}", palette_colour(k))
        marks += _curve(series, times[:followed], curves, table.censored[k, :followed] > 0, rising)
        height = -(len(lines) - 3.8) * LINE
        at_risk = np.append(table.at_risk[k], 0)[np.searchsorted(times, ticks * (1 - 1e-12))]
        marks += [Label(format_number(n, "count"), at, height) for at, n in zip(ticks, at_risk, strict=True)]
        lines.append((height, name))
    caption = Message("Cumulative incidence") if rising else Message("Kaplan-Meier curves")
    x = time_axis(plan, -0.07 * last, 1.05 * last)
    y_title = Message("Cumulative incidence") if rising else Message("Free of the event")
    return Plot(
        *named("kaplan_meier", caption, grouping.title),
        replace(x, ticks=tuple((float(at), format_number(at, "significant")) for at in ticks)),
        Axis(y_title, (lines[-1][0] - 0.7 * LINE, 1.03), "percent", tuple(lines)),
        tuple(marks),
        "upper left" if rising else "upper right",
    )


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


def _round_times(last: float, *, months: bool) -> Floats:
    """Up to seven, from zero."""
    steps = [step * 10 ** np.floor(np.log10(last / 7)) for step in (1, 2, 5, 10, 20)]
    step = next(s for s in ([3, 6, 12, 24, 36, 60] if months and 12 <= last < 420 else steps) if last / s < 7)
    return step * np.arange(int(last / step) + 1.0)
