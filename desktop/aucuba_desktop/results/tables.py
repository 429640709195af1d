"""A view's tables, one at a time, with footnotes."""

from collections.abc import Sequence

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTabBar, QWidget

from aucuba_desktop.overrides import guarded
from aucuba_desktop.results.table_view import TableView
from aucuba_desktop.widgets import button, caption, column, holder, label, row
from aucuba_engine.report.message import Message
from aucuba_engine.report.table import Table


class Tables(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tables: Sequence[Table] = ()
        self._key = ""
        self._room, self._height = (0, False), 100
        self.switch = QTabBar(drawBase=False, expanding=False)
        self.switch.setObjectName("tables")
        self.switch.currentChanged.connect(self._choose)
        self.view = TableView()
        self.view.setMinimumHeight(40)
        self.copy = button(Message("Copy table"), self.view.copy)
        self.footnotes = label(name="small")
        self._top = row(self.switch, self.copy)
        self._top.setStretch(0, 1)
        layout = column(self._top, self.view, self.footnotes)
        layout.setSpacing(3)
        layout.setStretch(1, 1)
        # Inside a frame, so that the layout around asks this widget for its height, and not the footnotes.
        self._content = holder(layout)
        self._content.setParent(self)

    @guarded
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._content.resize(self.size())

    def show_tables(self, tables: Sequence[Table]) -> None:
        self.tables = tables = [table for table in tables if len(table)]
        titles = [caption(table.title) for table in tables]
        self.switch.blockSignals(True)
        if titles != [self.switch.tabText(place) for place in range(self.switch.count())]:
            while self.switch.count():
                self.switch.removeTab(0)
            for title in titles:
                self.switch.addTab(title)
        place = next((place for place, table in enumerate(tables) if table.key == self._key), 0)
        self.switch.setCurrentIndex(place)
        self.switch.blockSignals(False)
        if tables:
            self._choose(place)

    def set_current(self, current: bool) -> None:
        self.copy.setEnabled(current)
        self.view.can_copy = current

    def take_height(self, most: int, fill: bool = False) -> None:
        """As much of `most` as the table needs, or with `fill` all of it."""
        self._room = most, fill
        self.view.resize(self.width(), self.view.height())
        notes = self.footnotes.heightForWidth(self.width()) if self.footnotes.text() else 0
        needed = self._top.sizeHint().height() + self.view.full_height + notes + 8
        self._height = max(most if fill else min(needed, most), 100)
        self.setMaximumHeight(self._height)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(400, self._height)

    def _choose(self, place: int) -> None:
        self._key = self.tables[place].key
        notes = self.view.show_table(self.tables[place]).footnotes
        self.footnotes.setText("  ".join(notes))
        self.footnotes.setVisible(bool(notes))
        self.take_height(*self._room)
