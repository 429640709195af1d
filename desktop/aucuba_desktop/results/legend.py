"""A plot's legend."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from aucuba_desktop import theme
from aucuba_desktop.language import current
from aucuba_desktop.overrides import guarded
from aucuba_desktop.results.marks import ink, pen
from aucuba_engine.report.plot import Band, Bars, Mark, Points, Series
from aucuba_engine.report.styling import legend_text

SAMPLE_WIDTH, GAP = 34, 4
SMALLEST_FONT = 7.5


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[tuple[str, Series, Mark]] = []
        self._colours = theme.LIGHT

    def show_entries(self, entries: dict[Series, Mark], colours: theme.Colours) -> None:
        self.entries = [(legend_text(series, current()), series, mark) for series, mark in entries.items()]
        self._colours = colours
        self.update()

    def sizeHint(self) -> QSize:
        widths = (
            self.fontMetrics().horizontalAdvance(text) + SAMPLE_WIDTH + 14 for text, _, _ in self.entries
        )
        return QSize(max(widths, default=0), 0)

    @guarded
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font, top = self.font(), 0
            while self._height(QFontMetrics(font)) > self.height() and font.pointSizeF() > SMALLEST_FONT:
                font.setPointSizeF(font.pointSizeF() - 0.75)
            painter.setFont(font)
            for text, series, mark in self.entries:
                self._sample(painter, series, mark, top + painter.fontMetrics().height() // 2)
                painter.setPen(QColor(self._colours.text))
                room = QRect(SAMPLE_WIDTH, top, self.width() - SAMPLE_WIDTH, self.height())
                top += painter.boundingRect(room, Qt.TextFlag.TextWordWrap, text).height() + GAP
                painter.drawText(room, Qt.TextFlag.TextWordWrap, text)

    def _height(self, metrics: QFontMetrics) -> int:
        room = QRect(0, 0, self.width() - SAMPLE_WIDTH, self.height())
        wrap = Qt.TextFlag.TextWordWrap
        return sum(metrics.boundingRect(room, wrap, text).height() + GAP for text, _, _ in self.entries)

    def _sample(self, painter: QPainter, series: Series, mark: Mark, middle: int) -> None:
        if isinstance(mark, Band | Bars):
            painter.fillRect(
                4, middle - 5, 20, 10, ink(series, self._colours, 0.18 if isinstance(mark, Band) else 0.75)
            )
        elif isinstance(mark, Points):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ink(series, self._colours))
            (painter.drawRect if mark.symbol == "square" else painter.drawEllipse)(
                QRect(10, middle - 4, 8, 8)
            )
        else:
            painter.setPen(pen(series, self._colours))
            painter.drawLine(1, middle, 27, middle)
