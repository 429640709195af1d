"""An axis's line, ticks and title, placed beside the frame."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from matplotlib.ticker import MaxNLocator

from aucuba_engine.export.figure_parts import Frame, Words, any_overlap
from aucuba_engine.export.text import is_numeral
from aucuba_engine.export.typeset import pieces, text_width, wrap
from aucuba_engine.report.message import Language, say
from aucuba_engine.report.numbers import decimals, format_number, is_extreme
from aucuba_engine.report.plot import Axis

Side = Literal["left", "bottom", "top"]
Segment = tuple[float, float, float, float]
# As shares of the font size.
TICK, GAP = 0.4, 0.3


@dataclass(frozen=True)
class PlacedAxis:
    words: list[Words]
    segments: list[Segment]


def place_axis(
    axis: Axis, side: Side, frame: Frame, size: float, room: float, language: Language
) -> PlacedAxis:
    """`room` is how far a tick's label may reach from the frame before it wraps."""
    box, upright = frame.box, side == "left"
    length = box.height if upright else box.width
    # The top axis is another reading of x, so it follows x's limits.
    limits = (frame.plot.y if upright else frame.plot.x).limits
    if axis.ticks is None:
        ticks = _round_ticks(axis, limits, length / size / (3 if upright or frame.plot.square else 4.5))
    else:
        ticks = [(at, say(text, language)) for at, text in axis.ticks if min(limits) <= at <= max(limits)]
    ticks = sorted(((frame.y if upright else frame.x)(at), text) for at, text in ticks)

    edge = {"left": box.left, "bottom": box.bottom, "top": box.top}[side]
    outward = 1 if side == "top" else -1
    tip, start = edge + outward * TICK * size, edge + outward * (TICK + GAP) * size
    labels = (
        _beside(ticks, start, size, room) if upright else _along(ticks, start, outward, size, room, length)
    )
    # A tick whose label was left off would seem to own its neighbour's.
    shown = {label.y if upright else label.x for label in labels}
    places = [at for at, text in ticks if at in shown or not text]
    if upright:
        segments = [(edge, box.bottom, edge, box.top), *((edge, at, tip, at) for at in places)]
    else:
        segments = [(box.left, edge, box.right, edge), *((at, edge, at, tip) for at in places)]

    reach = max((label.box.width if upright else label.box.height for label in labels), default=0)
    title = Words(wrap(say(axis.title, language), size, length), 0, 0, size, turned=upright)
    across = start + outward * (reach + 1.5 * GAP * size + title.depth / 2)
    middle = (box.bottom + box.top if upright else box.left + box.right) / 2
    title = title.moved(across, middle) if upright else title.moved(middle, across)
    # With no x axis, as in a nomogram, the names at the side only label rows.
    hidden = () in (axis.ticks, frame.plot.x.ticks) if _are_names(ticks) else axis.ticks == ()
    return PlacedAxis([text for text in (*labels, title) if text.lines], [] if hidden else segments)


def _round_ticks(axis: Axis, limits: tuple[float, float], most: float) -> list[tuple[float, str]]:
    low, high = sorted(limits)
    locator = MaxNLocator(int(np.clip(most, 2, 8)), steps=[1, 2, 5, 10], integer=axis.style == "count")
    values = np.asarray(locator.tick_values(low, high))
    step = float(f"{values[1] - values[0]:.1e}")

    def label(value: float) -> str:
        if axis.style == "percent":
            return f"{value:z.{max(decimals(step, 'exact') - 2, 0)}%}"
        if is_extreme(step, "ratio"):
            return f"{round(value / step) * step:z.6g}"
        if axis.style == "count" and step >= 1:
            return format_number(value, "count")
        return f"{value:z.{decimals(step, 'exact')}f}"

    slack = step * 1e-6
    return [(at, label(at).replace("-", "−")) for at in values if low - slack <= at <= high + slack]


def _beside(ticks: list[tuple[float, str]], start: float, size: float, room: float) -> list[Words]:
    labels = [Words(wrap(text, size, room), start, at, size, "right") for at, text in ticks if text]
    return labels if _are_names(ticks) else _thinned(labels)


def _along(
    ticks: list[tuple[float, str]], start: float, outward: int, size: float, room: float, length: float
) -> list[Words]:
    ticks = [tick for tick in ticks if tick[1]]

    def level(width: float) -> list[Words]:
        labels = [Words(wrap(text, size, width), at, start, size) for at, text in ticks]
        return [label.moved(0, outward * label.box.height / 2) for label in labels]

    if not _are_names(ticks):
        return _thinned(level(length))
    between = min(np.diff([at for at, _ in ticks]), default=length) - size / 2
    longest = max(text_width(piece.strip(), size) for _, text in ticks for piece in pieces(text))
    labels = level(max(between, longest))
    if not any_overlap(labels, size / 3) and max(label.depth for label in labels) <= room:
        return labels
    align: Literal["left", "right"] = "left" if outward > 0 else "right"
    return [Words(wrap(text, size, room), at, start, size, align, turned=True) for at, text in ticks]


def _are_names(ticks: list[tuple[float, str]]) -> bool:
    """Names must all be shown. A scale of numbers can be read with some left off."""
    return not all(is_numeral(text) for _, text in ticks if text)


def _thinned(labels: list[Words]) -> list[Words]:
    kept: list[Words] = []
    for label in labels:
        if not any_overlap([*kept[-1:], label], label.size / 2):
            kept.append(label)
    return kept
