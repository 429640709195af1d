"""The one plot view."""

import html
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from aucuba_desktop import theme
from aucuba_desktop.language import current, tr
from aucuba_desktop.overrides import guarded
from aucuba_desktop.results.legend import Legend
from aucuba_desktop.results.marks import items_for, pen
from aucuba_desktop.widgets import column, label, short
from aucuba_engine.report.message import Message
from aucuba_engine.report.numbers import format_number
from aucuba_engine.report.plot import Axis, Bars, Line, Plot, Points, Rule
from aucuba_engine.report.styling import legend_text

REACH_PIXELS = 30
WIDEST_TICK = 300


class _AxisItem(pg.AxisItem):  # type: ignore[misc]
    percent = False

    def __init__(self, side: str) -> None:
        super().__init__(side)
        # Or a net benefit of 0.2 is labelled 200.
        self.enableAutoSIPrefix(False)
        self.setStyle(
            tickLength=4, tickTextOffset=5, maxTickLevel=0, maxTextLevel=0, hideOverlappingLabels=40
        )

    def tickSpacing(self, low: float, high: float, pixels: float) -> list[tuple[float, float]]:
        rough = (
            abs(high - low)
            / max(pixels / (40 if self.orientation == "left" else 44 if high - low < 1.1 else 66), 3)
            or 1
        )
        decade = 10 ** np.floor(np.log10(rough))
        return [(next(step for step in (1, 2, 5, 10) if step * decade >= 0.8 * rough) * decade, 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.percent:
            return [f"{round(100 * value, 9):zg}%" for value in values]
        return [f"{round(value / spacing) * spacing:z.8g}" for value in values]


class PlotView(QWidget):
    # The plan's path, the value, and whether the drag has ended.
    dragged = Signal(object, float, bool)

    def __init__(self) -> None:
        super().__init__()
        self.plot: Plot | None = None
        self.rules: list[Any] = []
        self.colours = theme.colours()
        axes = {side: _AxisItem(side) for side in ("left", "bottom", "top")}
        self.canvas = pg.PlotWidget(background=self.colours.page, axisItems=axes, enableMenu=False)
        self.canvas.setAntialiasing(True)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.setMouseEnabled(False, False)
        self.canvas.hideButtons()
        self.canvas.disableAutoRange()
        self.canvas.getPlotItem().layout.setContentsMargins(2, 8, 20, 0)
        self.canvas.scene().sigMouseMoved.connect(self._hover)
        self._marker = pg.ScatterPlotItem(size=11, pen=pg.mkPen(self.colours.text, width=1.5), brush=None)
        self.legend = Legend()
        self.stage = _Stage(self.canvas, self.legend)
        self.readout = label(name="small", wrap=False)
        self.readout.setMinimumWidth(1)
        layout = column(self.stage, self.readout)
        layout.setStretch(0, 1)
        layout.setSpacing(0)
        self.setLayout(layout)

    @property
    def dragging(self) -> bool:
        return any(rule.moving for rule in self.rules)

    def show_plot(self, plot: Plot) -> None:
        if self.dragging:
            return
        self.plot, self.rules = plot, []
        self.canvas.clear()
        for mark in plot.marks:
            for item in items_for(mark, self.colours):
                self.canvas.addItem(item, ignoreBounds=True)
                if isinstance(mark, Rule) and mark.edits:
                    self._make_draggable(item, mark)
        self._marker.clear()
        self.canvas.addItem(self._marker, ignoreBounds=True)
        for side, axis in (("bottom", plot.x), ("left", plot.y), ("top", plot.top)):
            self._set_axis(side, axis)
        self.canvas.setTitle(html.escape(plot.title) or None, color=self.colours.text)
        self.canvas.setRange(xRange=plot.x.limits, yRange=plot.y.limits, padding=0.002)
        self.legend.show_entries({} if plot.legend == "none" else plot.legend_entries, self.colours)
        self.setAccessibleName(tr(plot.caption))
        self.stage.arrange(plot.square)
        self._hint()

    def _set_axis(self, side: str, axis: Axis | None) -> None:
        item = self.canvas.getAxis(side)
        self.canvas.showAxis(side, axis is not None and axis.ticks != ())
        if axis is None:
            return
        item.percent = axis.style == "percent"
        item.setPen(self.colours.faint)
        item.setTextPen(self.colours.text)
        item.setLabel(html.escape(tr(axis.title)), color=self.colours.text)
        item.showLabel(bool(axis.title))
        metrics = self.fontMetrics()
        ticks = [(at, short(tr(text), WIDEST_TICK)) for at, text in axis.ticks or ()]
        item.setTicks([ticks] if ticks else None)
        if side == "left" and axis.ticks != ():
            widest = max(metrics.horizontalAdvance(text) for _, text in ticks or [(0, "-0.000")])
            item.setWidth(widest + 14 + metrics.height() * bool(axis.title))
        elif axis.ticks != ():
            item.setHeight(metrics.height() * (1 + bool(axis.title)) + 14)

    def _make_draggable(self, line: Any, rule: Rule) -> None:
        assert self.plot is not None
        low, high = (self.plot.x if rule.axis == "x" else self.plot.y).limits

        def report(ended: bool) -> None:
            value = float(line.value())
            self.dragged.emit(
                rule.edits, round(round(value / rule.step) * rule.step, 12) if rule.step else value, ended
            )

        line.setMovable(True)
        line.setBounds((max(low, rule.step), min(high, 1 - rule.step)) if rule.step else (low, high))
        line.setPen(pg.mkPen(self.colours.text, width=1.5))
        line.setHoverPen(pen(rule.series, self.colours, width=5))
        line.addMarker("<|>", 0.5, 9)
        line.setCursor(Qt.CursorShape.SizeHorCursor)
        line.sigDragged.connect(lambda: report(False))
        line.sigPositionChangeFinished.connect(lambda: report(True))
        self.rules.append(line)

    def _hint(self) -> None:
        hint = (
            Message("Drag the upright line to try another value.")
            if self.rules
            else Message("Point at the plot to read it.")
        )
        self.readout.setText(tr(hint))

    def _hover(self, position: QPointF) -> None:
        if self.plot is None or self.dragging:
            return
        nearest = min(self._distances(position), key=lambda found: found[0], default=None)
        if nearest is None or nearest[0] > REACH_PIXELS:
            self._marker.clear()
            self._hint()
            return
        _, mark, place = nearest
        x, y = mark.x[place], mark.y[place]
        self._marker.setData([x], [y + getattr(mark, "base", 0)])
        parts = [legend_text(mark.series, current()), _reading(self.plot.x, x), _reading(self.plot.y, y)]
        if not isinstance(mark, Bars) and (third := mark.readout) and np.isfinite(third.values[place]):
            parts.append(f"{tr(third.title)} {format_number(third.values[place], third.style)}")
        self.readout.setText("   ·   ".join(filter(None, parts)))

    def _distances(self, position: QPointF) -> Iterator[tuple[float, Line | Points | Bars, int]]:
        box = self.canvas.getViewBox()
        at, (wide, high) = box.mapSceneToView(position), box.viewPixelSize()
        for mark in self.plot.marks if self.plot else ():
            readable = isinstance(mark, Points) or (isinstance(mark, Line | Bars) and mark.series.name)
            if (
                readable
                and isinstance(mark, Line | Points | Bars)
                and len(mark.x)
                and not getattr(mark, "base", 0)
            ):
                pixels = np.nan_to_num(
                    np.hypot((mark.x - at.x()) / wide, (mark.y - at.y()) / high), nan=np.inf
                )
                yield float(pixels.min()), mark, int(pixels.argmin())


def _reading(axis: Axis, value: float) -> str:
    """Nothing for an axis whose ticks are names."""
    named = axis.ticks is not None and axis.style == "figure"
    return "" if named else f"{tr(axis.title)} {format_number(axis.value_at(value), axis.style)}"


class _Stage(QWidget):
    """The plot, with its legend beside it, where it can hide nothing."""

    def __init__(self, canvas: QWidget, legend: Legend) -> None:
        super().__init__()
        self._canvas, self._legend, self._square = canvas, legend, False
        canvas.setParent(self)
        legend.setParent(self)
        self.setMinimumSize(300, 180)

    def arrange(self, square: bool) -> None:
        self._square = square
        beside = min(self._legend.sizeHint().width(), int(self.width() * (0.42 if square else 0.3)))
        width, height = self.width() - beside, self.height()
        if square:
            # The left axis takes more room than the lower one.
            height = min(height, width - 24)
            width = height + 24
        left = (self.width() - width - beside) // 2
        self._canvas.setGeometry(left, 0, width, height)
        self._legend.setGeometry(left + width, 8, beside, self.height() - 8)

    @guarded
    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange(self._square)
