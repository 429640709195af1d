"""Where everything goes on a figure's page, so that no text is clipped or overlaps other text."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from aucuba_engine.export.figure_axes import Segment, Side, place_axis
from aucuba_engine.export.figure_parts import Box, Frame, Words, any_overlap, joined
from aucuba_engine.export.text import is_numeral
from aucuba_engine.export.typeset import wrap
from aucuba_engine.report.message import Language, say
from aucuba_engine.report.plot import GUIDE, Axis, Band, Bars, Label, Line, Mark, Plot, Points, Rule
from aucuba_engine.report.styling import legend_text

CORNERS = ("upper right", "lower right", "upper left", "lower left")
# As shares of the font size: the page's margin, a legend's sample of a mark, and that with its gap.
MARGIN, SAMPLE, INDENT = 0.5, 2.4, 2.9
# The data keep at least this share of the page's width and height; past that, the text shrinks.
LEAST_FRAME = 0.35
SMALLEST_FONT = 2.0
# Some x values and their y values.
Places = tuple[Any, Any]


@dataclass(frozen=True)
class Legend:
    entries: list[tuple[Mark, Words]]
    box: Box

    def moved(self, left: float, top: float) -> "Legend":
        x, y = left - self.box.left, top - self.box.top
        box = Box(left, top - self.box.height, left + self.box.width, top)
        return Legend([(mark, words.moved(x, y)) for mark, words in self.entries], box)


@dataclass(frozen=True)
class Layout:
    frame: Frame
    size: float
    segments: list[Segment]
    # The title and the axes' text; then the text among the data.
    around: list[Words]
    labels: list[Words]
    legend: Legend | None = None

    @property
    def words(self) -> list[Words]:
        return [
            *self.around,
            *self.labels,
            *(words for _, words in (self.legend.entries if self.legend else ())),
        ]


def lay_out(plot: Plot, page: Box, size: float, language: Language, *, legend_stays: bool) -> Layout:
    """A legend that would hide data goes to another corner or below, unless it `legend_stays`."""
    while True:
        layout = _arrange(plot, page.grown(-MARGIN * size, -MARGIN * size), size, language, legend_stays)
        box = layout.frame.box
        shorter = min(page.width, page.height)
        wanted = (shorter, shorter) if plot.square else (page.width, page.height)
        roomy = box.width >= LEAST_FRAME * wanted[0] and box.height >= LEAST_FRAME * wanted[1]
        if size <= SMALLEST_FONT or (roomy and not any_overlap(layout.around)):
            return layout
        size *= 0.92


def _arrange(plot: Plot, room: Box, size: float, language: Language, legend_stays: bool) -> Layout:
    entries = [(mark, legend_text(series, language)) for series, mark in plot.legend_entries.items()]
    if plot.legend != "below" or not entries:
        layout = _framed(plot, room, size, language)
        if plot.legend == "none" or not entries:
            return layout
        if legend := _in_corner(entries, layout, legend_stays):
            return replace(layout, legend=legend)
    legend = _legend(entries, size, room.width, columns=len(entries))
    layout = _framed(plot, room._replace(bottom=room.bottom + legend.box.height + size / 2), size, language)
    box = layout.frame.box
    left = np.clip((box.left + box.right - legend.box.width) / 2, room.left, room.right - legend.box.width)
    top = joined([box, *(words.box for words in layout.around)]).bottom - size / 2
    return replace(layout, legend=legend.moved(left, top))


def _framed(plot: Plot, room: Box, size: float, language: Language) -> Layout:
    """The largest frame whose axes and title fit in `room`. Their text wraps anew as the frame shrinks."""
    axes: dict[Side, Axis | None] = {"left": plot.y, "bottom": plot.x, "top": plot.top}
    margins = np.zeros(4)
    for _ in range(8):
        box = Box(*(np.array(room) + margins * (1, 1, -1, -1)).tolist())
        box = box._replace(right=max(box.right, box.left + 1), top=max(box.top, box.bottom + 1))
        if plot.square:
            side = min(box.width, box.height)
            box = box.grown((side - box.width) / 2, (side - box.height) / 2)
        frame = Frame(plot, box)
        placed = [
            place_axis(axis, at, frame, size, 0.36 * (room.width if at == "left" else room.height), language)
            for at, axis in axes.items()
            if axis
        ]
        around = [words for axis in placed for words in axis.words]
        if plot.title:
            title = Words(
                wrap(plot.title, 1.15 * size, room.width), (box.left + box.right) / 2, 0, 1.15 * size
            )
            title = title.kept_in(room._replace(bottom=-np.inf, top=np.inf))
            top = joined([box, *(words.box for words in around)]).top
            around.append(title.moved(0, top + size / 2 + title.depth / 2))
        needed = np.abs(np.subtract(joined([box, *(words.box for words in around)]), box))
        if np.all(needed <= margins + 0.1):
            break
        margins = np.maximum(margins, needed)
    segments = [segment for axis in placed for segment in axis.segments]
    return Layout(frame, size, segments, around, _labels(frame, size, language))


def _labels(frame: Frame, size: float, language: Language) -> list[Words]:
    """Crowded labels shrink a little, then step up or down. A number that still has no place is left off."""
    box = frame.box
    marks = [mark for mark in frame.plot.marks if isinstance(mark, Label)]
    marks = [mark for mark in marks if box.grown(0.1, 0.1).holds(frame.x(mark.x), frame.y(mark.y))]

    def placed(mark: Label, size: float) -> Words:
        x = frame.x(mark.x)
        room = {"left": box.right - x, "center": box.width, "right": x - box.left}[mark.align]
        lines = wrap(say(mark.text, language), size, max(room, box.width / 5))
        return Words(lines, x, frame.y(mark.y), size, mark.align).kept_in(box.grown(MARGIN * size))

    for share in (1, 0.9, 0.8):
        wanted = [words for mark in marks if (words := placed(mark, share * size)).lines]
        if not any_overlap(wanted, size / 4):
            return wanted
    labels: list[Words] = []
    taken: list[Box] = []
    for words in wanted:
        named = not is_numeral("".join(words.lines))
        steps = [step * way for step in range(12) for way in (1, -1)] if named else [0]
        options = (words.moved(0, step * words.size / 2).kept_in(box.grown(MARGIN * size)) for step in steps)
        free = (o for o in options if not any(map(o.box.grown(size / 4).overlaps, taken)))
        if found := next(free, words if named else None):
            labels.append(found)
            taken.append(found.box)
    return labels


def _legend(entries: list[tuple[Mark, str]], size: float, room: float, columns: int = 1) -> Legend:
    """The entries in as many of `columns` as fit, filled downwards."""
    texts = [
        (mark, Words(wrap(text, size, max(room - INDENT * size, size)), 0, 0, size, "left"))
        for mark, text in entries
    ]
    pitch = max(words.length for _, words in texts) + (INDENT + 1) * size
    rows = -(-len(texts) // int(np.clip((room + size) // pitch, 1, columns)))
    placed, left, deepest = [], 0.0, 0.0
    for start in range(0, len(texts), rows):
        column, depth = texts[start : start + rows], 0.0
        for mark, words in column:
            placed.append((mark, words.moved(left + INDENT * size, -depth - words.depth / 2)))
            depth += words.depth + size / 8
        left += max(words.length for _, words in column) + (INDENT + 1) * size
        deepest = max(deepest, depth)
    return Legend(placed, Box(0, -deepest, left - size, 0))


def _in_corner(entries: list[tuple[Mark, str]], layout: Layout, stays: bool) -> Legend | None:
    size, first = layout.size, layout.frame.plot.legend
    inside = layout.frame.box.grown(-0.7 * size, -0.5 * size)
    x, y = _ink(layout.frame)
    for corner in [first] if stays else dict.fromkeys((first, *CORNERS)):
        for share in (1, 0.7):
            legend = _legend(entries, size, share * inside.width)
            left = inside.left if "left" in corner else inside.right - legend.box.width
            legend = legend.moved(
                left, inside.top if "upper" in corner else inside.bottom + legend.box.height
            )
            hides_data = not stays and legend.box.grown(size / 4, size / 4).holds(x, y).any()
            hides_text = any(legend.box.overlaps(label.box) for label in layout.labels)
            if legend.box.height <= inside.height and not hides_data and not hides_text:
                return legend
    return None


def _ink(frame: Frame) -> np.ndarray:
    """Points on the page, close together, along everything that a legend shouldn't hide."""
    parts = [np.empty((2, 0))]
    for mark in frame.plot.marks:
        if not isinstance(mark, Label) and mark.series != GUIDE:
            parts += [_between(start, end) for start, end in _strokes(mark, frame.plot)]
    x, y = np.concatenate(parts, axis=1)
    return np.array([frame.x(x), frame.y(y)])


def _strokes(mark: Line | Band | Points | Bars | Rule, plot: Plot) -> Iterator[tuple[Places, Places]]:
    """The starts and ends of straight strokes that together cover `mark`."""
    if isinstance(mark, Rule):
        x, y = ((mark.at,) * 2, plot.y.limits) if mark.axis == "x" else (plot.x.limits, (mark.at,) * 2)
        yield (x[:1], y[:1]), (x[1:], y[1:])
    elif isinstance(mark, Band):
        yield (mark.x, mark.low), (mark.x, mark.high)
    elif isinstance(mark, Bars):
        yield (mark.x, np.full(len(mark.x), mark.base)), (mark.x, mark.base + mark.y)
    elif isinstance(mark, Line):
        yield (mark.x[:-1], mark.y[:-1]), (mark.x[1:], mark.y[1:])
    else:
        (left, right), (low, high) = mark.x_interval or (mark.x, mark.x), mark.y_interval or (mark.y, mark.y)
        yield from (((left, mark.y), (right, mark.y)), ((mark.x, low), (mark.x, high)))


def _between(starts: Places, ends: Places) -> np.ndarray:
    steps = int(np.clip(8000 // max(len(starts[0]), 1), 2, 40))
    with np.errstate(invalid="ignore"):
        return np.linspace(np.array(starts, float), np.array(ends, float), steps, axis=-1).reshape(2, -1)
