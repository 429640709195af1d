"""Changing how a file is read, with a live preview."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QSpinBox, QTableWidget, QTableWidgetItem, QWidget

from aucuba_desktop import opening, theme
from aucuba_desktop.dialogs.column_settings import AUTOMATIC, KINDS
from aucuba_desktop.form import Options
from aucuba_desktop.jobs import Worker
from aucuba_desktop.language import tr
from aucuba_desktop.widgets import Choice, Dialog, holder, label, row, short
from aucuba_engine.plan import Plan, PlanPath
from aucuba_engine.progress import Progress
from aucuba_engine.reading.files import Preview, RawTable, preview
from aucuba_engine.reading.prepare import prepare
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Refusal

ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "gb18030": "GBK / GB18030",
    "big5": "Big5",
    "cp932": "Shift-JIS",
    "euc_jp": "EUC-JP",
    "cp1252": "Windows-1252",
}
SEPARATORS: Options = {
    ",": Message("Comma"),
    ";": Message("Semicolon"),
    "\t": Message("Tab"),
    "|": "|",
    " ": Message("Space"),
}
MOST_KINDS = 60
Reading = tuple[RawTable, dict[str, str]]


class ImportDialog(Dialog):
    def __init__(
        self, parent: QWidget, source: Path | str, plan: Plan, done: Callable[[RawTable, Plan], None]
    ) -> None:
        super().__init__(parent, Message("Import options"))
        self.source = source
        self.plan = plan
        self._done = done
        self.table: RawTable | None = None
        self.worker = Worker(self)
        self.finished.connect(self.worker.cancel)
        self.sheet, self.encoding, self.separator = (
            Choice(partial(self._edit, (key,))) for key in ("sheet", "encoding", "separator")
        )
        self.header_row = QSpinBox(maximum=9999, value=plan.header_row or 0)
        self.header_row.setSpecialValueText(tr(AUTOMATIC))
        self.header_row.valueChanged.connect(lambda number: self._edit(("header_row",), number or None))
        self._for_sheets = holder(row(label(Message("Sheet"), wrap=False), self.sheet))
        self._for_text = holder(
            row(
                label(Message("Encoding"), wrap=False),
                self.encoding,
                label(Message("Separator"), wrap=False),
                self.separator,
            )
        )
        self.grid, self.kinds = QTableWidget(), QTableWidget(1, 0)
        for table in (self.grid, self.kinds):
            table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
            table.setTabKeyNavigation(False)
        self.kinds.verticalHeader().hide()
        self.kinds.setFixedHeight(self.fontMetrics().height() * 3 + 36)
        self.found = label()
        for choice in (self.sheet, self.encoding, self.separator):
            choice.setMinimumContentsLength(13)
        options = row(
            self._for_sheets,
            label(Message("Row of column names"), wrap=False),
            self.header_row,
            self._for_text,
            None,
        )
        self.fill(options, self.grid, self.found, self.kinds)
        self.resize(900, 580)
        self._read()

    def _edit(self, path: PlanPath, value: object) -> None:
        self.plan = self.plan.set(path, value)
        self._read()

    def _read(self) -> None:
        self.table = None
        self.complain(None)
        self.kinds.setEnabled(False)
        self.found.setText(tr(Message("Reading…")))
        self.worker.stream(partial(_read, self.source, self.plan), self._show, self._refused)

    def _refused(self, refusal: Refusal) -> None:
        self.found.clear()
        self.complain(refusal.message)
        if not self.grid.rowCount():
            self._show_preview(Preview((), encoding=self.plan.encoding or "utf_8"))

    def _show(self, result: Preview | Reading) -> None:
        if isinstance(result, Preview):
            self._show_preview(result)
        else:
            self._show_table(*result)

    def _show_preview(self, seen: Preview) -> None:
        self._for_sheets.setVisible(bool(seen.sheets))
        self._for_text.setVisible(bool(seen.encoding or seen.separator))
        self.sheet.offer(((name, name) for name in seen.sheets), seen.sheet)
        self.encoding.offer(ENCODINGS.items(), seen.encoding)
        self.separator.offer(SEPARATORS.items(), seen.separator)
        self.grid.clear()
        self.grid.setRowCount(len(seen.rows))
        self.grid.setColumnCount(min(max(map(len, seen.rows), default=0), MOST_KINDS))
        for line, cells in enumerate(seen.rows):
            for place, cell in enumerate(cells[:MOST_KINDS]):
                self.grid.setItem(line, place, QTableWidgetItem(cell))

    def _show_table(self, table: RawTable, kinds: dict[str, str]) -> None:
        self.table = table
        found = Message(
            "Found {rows:row|rows} and {columns:column|columns}, read as:",
            rows=len(table.row_numbers),
            columns=len(table.headers),
        )
        self.found.setText(tr(found))
        colours = theme.colours()
        for line in range(self.grid.rowCount()):
            for item in filter(
                None, (self.grid.item(line, place) for place in range(self.grid.columnCount()))
            ):
                if line + 1 == table.header_row:
                    item.setBackground(QColor(colours.tint))
                elif line + 1 in table.skipped_rows:
                    item.setForeground(QColor(colours.line).darker(130))
        self.kinds.setColumnCount(len(kinds))
        self.kinds.setHorizontalHeaderLabels([short(name, 90) for name in kinds])
        for place, (name, kind) in enumerate(kinds.items()):
            self.kinds.setCellWidget(
                0, place, Choice(partial(self._edit, ("columns", name, "kind"))).offer(KINDS.items(), kind)
            )
        self.kinds.setEnabled(True)

    def apply(self) -> Message | None:
        if self.table is None:
            return Message("No table has been read with these options yet.")
        self._done(self.table, self.plan.set(("sheet",), self.table.sheet))
        return None


def _read(source: Path | str, plan: Plan, progress: Progress) -> Iterator[Preview | Reading]:
    yield (seen := preview(source, plan))
    table = opening.read(source, plan.set(("sheet",), seen.sheet), progress)
    columns = prepare(table, plan).columns
    yield table, {name: columns[name].kind for name in table.headers[:MOST_KINDS]}
