"""A private copy of unsaved work, which outlives a crash and nothing else."""

import secrets
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QWidget

from aucuba_desktop import preferences
from aucuba_desktop.jobs import Worker
from aucuba_desktop.opening import store_project
from aucuba_desktop.session import Session
from aucuba_desktop.widgets import announce
from aucuba_engine.progress import Progress

if TYPE_CHECKING:
    from aucuba_engine.project import Project

# A large table takes seconds to copy, so it is copied less often: once a minute at 15 million cells.
COPY_AFTER_MS, CELLS_PER_MS = 3000, 250


def _lock(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    # A lock lapses only when its program has ended, however old it is.
    lock.setStaleLockTime(0)
    return lock


def abandoned() -> list[Path]:
    """The copies whose window is no longer running."""
    with suppress(OSError):
        return [
            copy for copy in sorted(preferences.private_folder().glob("*.aucuba")) if _lock(copy).tryLock(0)
        ]
    return []


class Recovery(QObject):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.window = parent
        self.worker = Worker(self)
        self.session: Session | None = None
        self._copy: tuple[Path, QLockFile] | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.update)

    def watch(self, session: Session | None, adopted: Path | None = None) -> None:
        """Drops the copy of the earlier work. An `adopted` copy is that of `session`."""
        self._timer.stop()
        self.worker.cancel()
        self.worker.wait()
        if self._copy:
            self._copy[0].unlink(missing_ok=True)
            self._copy[1].unlock()
        self.session, self._copy = session, None
        if adopted:
            self._claim(adopted)
        if session:
            cells = session.state.project.table.grid.codes.size
            self._timer.setInterval(max(COPY_AFTER_MS, cells // CELLS_PER_MS))
            session.changed.connect(self._schedule)

    def update(self) -> None:
        if self.session is None:
            return
        if self.worker.busy:
            self._timer.start()
            return
        with suppress(OSError):
            copy = (
                self._copy[0]
                if self._copy
                else self._claim(preferences.private_folder() / f"{secrets.token_hex(8)}.aucuba")
            )
            project = self.session.state.project if self.session.unsaved else None
            self.worker.run(
                partial(_write, project, copy),
                lambda _: None,
                lambda refusal: announce(self.window, refusal.message),
            )

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _claim(self, copy: Path) -> Path:
        self._copy = copy, _lock(copy)
        self._copy[1].tryLock(0)
        return copy


def _write(project: "Project | None", copy: Path, progress: Progress) -> None:
    if project is None:
        copy.unlink(missing_ok=True)
    else:
        store_project(project, copy, progress)
