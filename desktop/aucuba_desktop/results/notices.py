"""Notices: the two gravest, each with its fixes."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtWidgets import QWidget

from aucuba_desktop.session import Session
from aucuba_desktop.widgets import button, clear, column, holder, label, retab, row
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Fix, Notice

SHOWN = 2


def fix_buttons(session: Session, fixes: Iterable[Fix]) -> list[QWidget]:
    return [holder(row(button(fix.label, partial(session.apply, fix)), None)) for fix in fixes]


class NoticeList(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.notices: list[Notice] = []
        self._rows = column()
        self.setLayout(self._rows)
        self.hide()

    def show_notices(self, notices: Iterable[Notice]) -> None:
        distinct = {notice.text: notice for notice in notices}.values()
        ordered = sorted(distinct, key=lambda notice: -notice.severity)
        if ordered != self.notices:
            self.notices = ordered
            self._lay_out(unfolded=False)

    def _lay_out(self, *, unfolded: bool) -> None:
        clear(self._rows)
        for notice in self.notices[: 50 if unfolded else SHOWN]:
            content = column(label(notice.text), *fix_buttons(self.session, notice.fixes), margin=7)
            self._rows.addWidget(holder(content, notice.severity.name.lower()))
        if not unfolded and (hidden := len(self.notices[SHOWN:])):
            more = button(
                Message("Show {count:more notice|more notices}", count=hidden),
                partial(self._lay_out, unfolded=True),
                "link",
            )
            self._rows.addLayout(row(more, None))
        self.setVisible(bool(self.notices))
        retab(self)
