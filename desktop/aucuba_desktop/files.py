"""Opening, reloading, saving and closing."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication

from aucuba_desktop import opening, preferences
from aucuba_desktop.choosers import choose_file, choose_target
from aucuba_desktop.jobs import Worker
from aucuba_desktop.plans import plan_name
from aucuba_desktop.session import Session, State
from aucuba_desktop.widgets import Answer, announce, commit_typing, tell
from aucuba_engine.examples import Example
from aucuba_engine.plan import Plan
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Refusal
from aucuba_engine.saving import refuse_to_overwrite

if TYPE_CHECKING:
    from aucuba_desktop.main_window import MainWindow
    from aucuba_engine.reading.files import RawTable

PROJECT = ".aucuba"
Read = Callable[["RawTable", Plan], None]


class Files:
    def __init__(self, window: "MainWindow") -> None:
        self.window = window
        self.reader = Worker(window)
        # Its own worker, so that opening another file can't cancel a save.
        self.writer = Worker(window)

    @property
    def session(self) -> Session:
        assert self.window.session is not None
        return self.window.session

    def leave(self, then: Callable[[], object]) -> None:
        """Does `then`, once any unsaved work has been saved or given up."""
        commit_typing()
        if self.window.session is None or not self.session.unsaved:
            then()
            return
        answers: list[Answer] = [
            (Message("Save project"), partial(self.save, partial(self.leave, then))),
            (Message("Don't save"), then),
        ]
        tell(self.window, Message("Your choices have not been saved. Save them as a project first?"), answers)

    def ask_to_open(self) -> None:
        self._choose_data(Message("Open a file…"), self.open, PROJECT)

    def open(self, path: Path) -> None:
        if path.suffix.lower() == ".json" and self.window.session:
            self.apply_plan(path)
        elif path.suffix.lower() == PROJECT:
            self.reader.run(
                partial(opening.load_project, path),
                lambda state: self._begin(Session(state, path), path),
                self._tell,
            )
        else:
            self._start(path, Plan(), remembered=path)

    def open_example(self, example: Example) -> None:
        self._start(example.path, example.plan, view=example.view)

    def paste(self) -> None:
        if (text := QApplication.clipboard().text()).strip():
            self._start(text, Plan())
        else:
            tell(self.window, Message("Copy the cells in Excel first, with their column names."))

    def recover(self, copy: Path) -> None:
        def begin(state: State) -> None:
            session = Session(state)
            session.saved = None
            self.window.begin(session, adopted=copy)

        self.reader.run(partial(opening.load_project, copy), begin, self._tell)

    def discard(self, copy: Path) -> None:
        copy.unlink(missing_ok=True)
        self.window.begin(None)

    def close(self) -> None:
        self.leave(lambda: self.window.begin(None))

    def reload(self) -> None:
        """A reopened project doesn't know where its data came from, so it asks."""
        if isinstance(source := self.session.state.source, Path):
            self._reload_from(source)
        else:
            self._choose_data(Message("Reload"), self._reload_from)

    def import_options(self) -> None:
        state = self.session.state
        if state.source is not None:
            plan = state.plan.set(("sheet",), state.project.table.sheet)
            self._import_dialog(state.source, plan, partial(self._replace_table, self.session, state.source))

    def pick_second_file(self) -> None:
        session = self.session

        def read(path: Path, table: "RawTable", plan: Plan) -> None:
            session.move_to(opening.with_second(session.state, path, table, plan))

        self._choose_data(
            Message("A second file…"), lambda path: self._read(path, Plan(), partial(read, path))
        )

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        commit_typing()
        if self.session.file:
            self.write_project(self.session.file, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        choose_target(
            self.window,
            self._stem,
            {PROJECT: Message("Aucuba project")},
            lambda path: self.write_project(path, then),
        )

    def write_project(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        session, project = self.session, self.session.state.project

        def saved(_: None) -> None:
            session.saved, session.file = project, path
            preferences.remember(path)
            self.window.recovery.update()
            self.window.show_title()
            announce(self.window, Message("Saved: {file}", file=str(path)))
            then()

        self.writer.run(partial(opening.store_project, project, path), saved, self._tell)

    def save_plan(self) -> None:
        from aucuba_engine.project import save_plan

        def write(path: Path) -> None:
            try:
                refuse_to_overwrite(path, self.session.state.files)
                save_plan(path, self.session.plan.without_patient)
            except Refusal as refusal:
                self._tell(refusal)
            else:
                announce(self.window, Message("Saved: {file}", file=str(path)))

        choose_target(self.window, self._stem, {".json": Message("Plan")}, write)

    def ask_for_plan(self) -> None:
        choose_file(self.window, Message("Apply a saved plan…"), [".json"], self.apply_plan)

    def apply_plan(self, path: Path) -> None:
        from aucuba_engine.project import load_plan

        try:
            plan = load_plan(path)
        except Refusal as refusal:
            self._tell(refusal)
            return
        state = self.session.state
        if state.source is not None and any(
            getattr(plan, name) not in (None, getattr(state.plan, name)) for name in opening.READING
        ):
            self._read(state.source, plan, partial(self._replace_table, self.session, state.source))
        else:
            self._replace_table(
                self.session, state.source, state.project.table, opening.read_as(plan, state.plan)
            )

    @property
    def _stem(self) -> str:
        return (self.session.file or Path(self.session.state.project.table.source)).stem

    def _choose_data(self, title: Message, chosen: Callable[[Path], None], *more: str) -> None:
        from aucuba_engine.reading.files import SUFFIXES

        choose_file(self.window, title, [*SUFFIXES, *more], chosen)

    def _start(
        self, source: Path | str, plan: Plan, *, remembered: Path | None = None, view: str = ""
    ) -> None:
        def read(table: "RawTable", plan: Plan) -> None:
            self._begin(Session(opening.started(source, plan_name(1), table, plan)), remembered, view)

        self._read(source, plan, read)

    def _begin(self, session: Session, remembered: Path | None, view: str = "") -> None:
        """The question about unsaved work comes last, so that it covers what was done while a file was read."""

        def begin() -> None:
            if remembered:
                preferences.remember(remembered)
            self.window.begin(session)
            if view:
                session.view_wanted.emit(view)

        self.leave(begin)

    def _reload_from(self, source: Path) -> None:
        session = self.session

        def read(table: "RawTable", plan: Plan) -> None:
            def done(seconds: dict[str, "RawTable"]) -> None:
                state = opening.with_seconds(session.state, seconds)
                session.move_to(opening.reread(state, source, table, opening.read_as(session.plan, plan)))
                announce(self.window, Message("Reloaded: {file}", file=[source.name, *seconds]))

            self.reader.run(partial(opening.read_seconds, session.state), done, self._tell)

        # The same sheet, even if another has since been put before it.
        self._read(source, session.plan.set(("sheet",), session.state.project.table.sheet), read)

    @staticmethod
    def _replace_table(session: Session, source: Path | str | None, table: "RawTable", plan: Plan) -> None:
        session.move_to(opening.reread(session.state, source, table, plan))

    def _read(self, source: Path | str, plan: Plan, read: Read) -> None:
        def ask(refusal: Refusal) -> None:
            answers: list[Answer] = [
                (fix.label, partial(self._read, source, plan.set(fix.path, fix.value), read))
                for fix in refusal.fixes[:6]
            ]
            if isinstance(source, str) or source.is_file():
                answers.append((Message("Import options…"), partial(self._import_dialog, source, plan, read)))
            tell(self.window, refusal.message, answers)

        self.reader.run(partial(opening.read, source, plan), lambda table: read(table, plan), ask)

    def _import_dialog(self, source: Path | str, plan: Plan, read: Read) -> None:
        from aucuba_desktop.dialogs.importing import ImportDialog

        ImportDialog(self.window, source, plan, read).open()

    def _tell(self, refusal: Refusal) -> None:
        tell(self.window, refusal.message)
