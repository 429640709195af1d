"""Laying slices out over plots and sentences."""

from collections.abc import Iterable, Sequence

import numpy as np

from aucuba_engine.report.message import Message, Text, say
from aucuba_engine.report.plot import (
    GUIDE,
    Axis,
    Line,
    Mark,
    Plot,
    Points,
    Readout,
    Rule,
    Series,
    diagonal,
    drawable,
    padded,
    unit_axis,
)
from aucuba_engine.stats.arrays import Floats
from aucuba_engine.stats.intervals import Estimate
from aucuba_engine.study.slice import Slice


def by_subgroup(slices: Iterable[Slice]) -> dict[str | None, list[Slice]]:
    """What shares a plot: all predictors and both samples, within everyone or one subgroup."""
    panels: dict[str | None, list[Slice]] = {}
    for piece in slices:
        panels.setdefault(piece.part.subgroup, []).append(piece)
    return panels


def headline(slices: Sequence[Slice]) -> list[Slice]:
    """The slices that sentences speak of: everyone, in the validation sample if there is one."""
    everyone = [piece for piece in slices if piece.part.subgroup is None]
    return [piece for piece in everyone if piece.part.validates] or everyone


def named(key: str, caption: Message, *details: Text | None) -> tuple[str, Text]:
    """The key and caption of one of a view's plots."""
    given = [detail for detail in details if detail]
    full = Message("{caption}: {details}", caption=caption, details=given) if given else caption
    return "/".join([key, *map(say, given)]), full


def roc_line(series: Series, x: Floats, y: Floats, cutoffs: Floats) -> Line:
    """A curve from the origin, thinned. `cutoffs` are in the user's units, one for each later point."""
    kept = drawable(x, y)
    return Line(series, x[kept], y[kept], Readout(Message("Cutoff"), np.append(np.nan, cutoffs)[kept]))


def roc_plot(key: str, caption: Text, marks: Iterable[Mark]) -> Plot:
    x, y = unit_axis(Message("1 − specificity")), unit_axis(Message("Sensitivity"))
    return Plot(key, caption, x, y, (diagonal(), *marks), "lower right", square=True)


def forest(
    key: str,
    caption: Text,
    title: Text,
    rows: Sequence[tuple[Text, Series, Estimate]],
    null: float,
    *,
    log: bool = False,
) -> Plot:
    """An estimate and its interval on each line, top to bottom, with a guide at `null`."""
    values = np.array([estimate for _, _, estimate in rows], float).reshape(-1, 3)
    if log:
        values, null = np.log10(np.where(values > 0, values, np.nan)), float(np.log10(null))
    limits = padded(values, np.array([null]), margin=0.08)
    marks: list[Mark] = [Rule(GUIDE, "x", null)]
    for line, ((_, series, _), (value, low, high)) in enumerate(zip(rows, values[:, :, None], strict=True)):
        marks.append(Points(series, value, np.array([-line], float), "square", x_interval=(low, high)))
    names = Axis("", (0.4 - len(rows), 0.6), ticks=tuple((-line, row[0]) for line, row in enumerate(rows)))
    return Plot(
        key,
        caption,
        Axis(title, limits, ticks=_log_ticks(*limits) if log else None),
        names,
        tuple(marks),
        "none",
    )


def _log_ticks(low: float, high: float) -> tuple[tuple[float, Text], ...]:
    width = high - low
    steps = (1, 1.1, 1.2, 1.5, 2, 7, 8, 9) if width < 0.5 else (1, 2, 5) if width < 3 else (1,)
    decades = [d for d in range(int(np.floor(low)), int(high) + 1) if d % (int(width // 7) + 1) == 0]
    ticks = (step * 10.0**decade for decade in decades for step in steps)
    return tuple((float(np.log10(tick)), f"{tick:g}") for tick in ticks if low <= np.log10(tick) <= high)
