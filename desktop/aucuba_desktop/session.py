"""The user's work, and its history."""

import itertools
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from aucuba_engine.plan import Plan, PlanPath
from aucuba_engine.report.notice import Fix

if TYPE_CHECKING:
    from aucuba_engine.project import Project

MOST_UNDONE = 200


@dataclass(frozen=True)
class State:
    project: "Project"
    plan_name: str
    # The file, or the pasted text, that the table was read from. A reopened project has none.
    source: Path | str | None = None
    # Where each validation table came from and how it was read, by its name.
    second_sources: dict[str, tuple[Path, Plan]] = field(default_factory=dict)

    @property
    def files(self) -> list[Path]:
        return [
            source
            for source in (self.source, *(path for path, _ in self.second_sources.values()))
            if isinstance(source, Path)
        ]

    @property
    def plan(self) -> Plan:
        return self.plans[self.plan_name]

    @property
    def plans(self) -> dict[str, Plan]:
        return dict(self.project.plans)

    def with_plans(self, plans: dict[str, Plan], current: str) -> "State":
        from aucuba_engine.project import NamedPlan

        named = tuple(itertools.starmap(NamedPlan, plans.items()))
        return replace(self, project=replace(self.project, plans=named), plan_name=current)

    def with_plan(self, plan: Plan) -> "State":
        return self.with_plans({**self.plans, self.plan_name: plan}, self.plan_name)


class Session(QObject):
    changed = Signal()
    # Asks for the view with this key to be shown.
    view_wanted = Signal(str)

    def __init__(self, state: State, file: Path | None = None) -> None:
        super().__init__()
        self.state = state
        self.file = file
        self.saved: Project | None = state.project
        self.past: list[State] = []
        self.future: list[State] = []

    @property
    def plan(self) -> Plan:
        return self.state.plan

    @property
    def unsaved(self) -> bool:
        return self.state.project != self.saved

    def move_to(self, state: State, *, merge: bool = False) -> None:
        """With `merge`, one undo takes back this change and the one before it."""
        if state == self.state:
            return
        if not merge:
            self.past = [*self.past[-MOST_UNDONE:], self.state]
        self.state, self.future = state, []
        self.changed.emit()

    def set_plan(self, plan: Plan, *, merge: bool = False) -> None:
        self.move_to(self.state.with_plan(plan), merge=merge)

    def edit(self, path: PlanPath, value: object, *, merge: bool = False) -> None:
        self.set_plan(self.plan.set(path, value), merge=merge)

    def apply(self, fix: Fix) -> None:
        self.edit(fix.path, fix.value)
        if fix.view:
            self.view_wanted.emit(fix.view)

    def undo(self) -> None:
        self._step(self.past, self.future)

    def redo(self) -> None:
        self._step(self.future, self.past)

    def _step(self, source: list[State], trail: list[State]) -> None:
        if source:
            trail.append(self.state)
            self.state = source.pop()
            self.changed.emit()
