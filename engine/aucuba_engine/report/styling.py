"""A user's figure settings applied to a plot, for the screen and for files alike."""

import math
from dataclasses import replace

from aucuba_engine.plan import CurveStyle, Figures, PlotStyle
from aucuba_engine.report.message import Language, say
from aucuba_engine.report.plot import GREY, STROKES, Axis, Label, Limits, Plot, Series, log_axis

INKS = ("#000000", "#666666", "#AAAAAA")


def styled(plot: Plot, figures: Figures) -> Plot:
    style = figures.plots.get(plot.key, PlotStyle())
    x_limits, y_limits = (
        own if own and own[0] < own[1] else None for own in (style.x_limits, style.y_limits)
    )
    if plot.reframe and (x_limits or y_limits):
        plot, x_limits, y_limits = plot.reframe.within(x_limits, y_limits), None, None
    looks = {mark.series: mark.series for mark in plot.marks if not isinstance(mark, Label)}
    for series in looks:
        own = figures.curves.get(series.key, CurveStyle())
        looks[series] = replace(series, name=own.name or series.name, colour=own.colour or series.colour)
    if figures.black_and_white:
        coloured = list(dict.fromkeys((s.colour, s.stroke) for s in looks if s.colour != GREY))
        for series, look in looks.items():
            if series.colour != GREY:
                ink, stroke = divmod(coloured.index((series.colour, series.stroke)), len(STROKES))
                looks[series] = replace(look, colour=INKS[ink % len(INKS)], stroke=STROKES[stroke])
    return replace(
        plot,
        marks=tuple(m if isinstance(m, Label) else replace(m, series=looks[m.series]) for m in plot.marks),
        x=_axis(plot.x, style.x_title, x_limits),
        y=_axis(plot.y, style.y_title, y_limits),
        legend=style.legend or plot.legend,
        title=style.title or "",
    )


def legend_text(series: Series, language: Language) -> str:
    return ", ".join(say(part, language) for part in (series.name, *series.details) if part)


def _axis(axis: Axis, title: str | None, limits: Limits | None) -> Axis:
    if limits and axis.log and limits[0] > 0:
        axis = log_axis(axis.title, *map(math.log10, limits))
    elif limits and not axis.log:
        axis = replace(axis, limits=limits)
    return replace(axis, title=title or axis.title)
