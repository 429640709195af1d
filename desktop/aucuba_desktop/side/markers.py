"""Question 2: the markers, and models made of them."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from aucuba_desktop.column_list import ColumnList
from aucuba_desktop.dialogs.column_settings import ColumnSettingsDialog
from aucuba_desktop.dialogs.model import ModelDialog
from aucuba_desktop.session import Session
from aucuba_desktop.widgets import Choice, button, caption, clear, column, label, retab, row, tell
from aucuba_engine.analyses.overview import Overview
from aucuba_engine.plan import PredictorChoice
from aucuba_engine.report.message import Message

USES = {
    ("higher", None): Message("High = event"),
    ("lower", None): Message("Low = event"),
    ("higher", "risk"): Message("Risk, 0 to 1"),
    ("higher", "percent"): Message("Risk, percent"),
    ("higher", "logit"): Message("Risk, logit"),
}


class MarkerPicker(QWidget):
    def __init__(self, session: Session, overview: Overview) -> None:
        super().__init__()
        self.session = session
        self.overview = overview
        self._with_controls: set[str] = set()
        self._models: object = None
        self.list = ColumnList(control_width=self.fontMetrics().horizontalAdvance("M" * 11))
        self.list.toggled.connect(self._toggle)
        self.list.listed.connect(self._show_uses)
        self.show_all = QCheckBox(caption(Message("Show ID and text columns")))
        self.show_all.toggled.connect(self.refresh)
        self.combine = button(Message("Combine the ticked markers…"), self._edit_model)
        self.model_rows = column()
        self.setLayout(column(self.list, self.show_all, self.model_rows, self.combine))

    def refresh(self) -> None:
        plan, ticked = self.session.plan, self._markers()
        taken = {plan.get(("outcome", key)) for key in ("column", "time")}
        every = [info for info in self.overview.columns if info.kind != "date" and info.name not in taken]
        usual = {info.name for info in every if info.is_rankable and not info.is_identifier}
        names = [
            info.name
            for info in every
            if info.name in usual or self.show_all.isChecked() or info.name in ticked
        ]
        # A plan from another file may name a column that is not here, and it must be possible to untick it.
        self.list.offer([*(name for name in ticked if name not in names), *names], ticked)
        self.show_all.setVisible(len(usual) < len(every))
        self._show_uses()
        self._show_models()

    def _markers(self) -> dict[str, int]:
        return {
            choice.column: place for place, choice in enumerate(self.session.plan.predictors) if choice.column
        }

    def _toggle(self, name: str) -> None:
        markers = self._markers()
        if name in markers:
            self._remove(markers[name])
        elif any(choice.name == name for choice in self.session.plan.predictors):
            tell(self, Message("The name “{name}” is already in use.", name=name))
        elif self.overview.dataset[name].is_rankable:
            self._tick(name)
        else:
            dialog = ColumnSettingsDialog(self, self.session, self.overview, name, needs_order=True)
            dialog.accepted.connect(lambda: self._tick(name))
            dialog.open()

    def _tick(self, name: str) -> None:
        plan = self.session.plan
        # As it last was: a fixed cutoff that it still has goes with that direction.
        earlier = (
            c for state in reversed(self.session.past) for c in state.plan.predictors if c.column == name
        )
        self.session.set_plan(plan.with_predictors([*plan.predictors, next(earlier, PredictorChoice(name))]))

    def _remove(self, place: int) -> None:
        plan = self.session.plan
        self.session.set_plan(plan.with_predictors(plan.predictors[:place] + plan.predictors[place + 1 :]))

    def _use(self, name: str, use: tuple[str, str | None]) -> None:
        place = self._markers()[name]
        choice = self.session.plan.predictors[place]
        if use != (choice.direction, choice.scale):
            self.session.edit(
                ("predictors", place),
                {"column": name, "direction": use[0], "scale": use[1], "colour": choice.colour},
            )

    def _show_uses(self) -> None:
        markers = self._markers()
        for name in self._with_controls - markers.keys():
            self.list.set_control(name, None)
        self._with_controls = set(markers)
        for name in markers.keys() & self.list.shown:
            control = self.list.control(name)
            if not isinstance(control, Choice):
                self.list.set_control(name, control := Choice(partial(self._use, name)))
                control.setAccessibleName(name)
                retab(self)
            choice = self.session.plan.predictors[markers[name]]
            control.offer(USES.items(), (choice.direction, choice.scale))

    def _show_models(self) -> None:
        models = [
            (place, choice.label) for place, choice in enumerate(self.session.plan.predictors) if choice.terms
        ]
        if models == self._models:
            return
        self._models = models
        clear(self.model_rows)
        for place, name in models:
            edit = button(Message("Edit…"), partial(self._edit_model, place))
            remove = button(Message("Remove"), partial(self._remove, place))
            self.model_rows.addLayout(row(label(name), None, edit, remove))
        retab(self)

    def _edit_model(self, place: int | None = None) -> None:
        ModelDialog(self, self.session, self.overview, place).open()
