"""One idea of a predictor: a marker, a ready prediction or a model, as a score and as a risk."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from aucuba_engine.cohort import Cohort
from aucuba_engine.fitting.model import Model
from aucuba_engine.plan import Plan, PredictorChoice
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Fix, Notice, Refusal
from aucuba_engine.report.numbers import format_number
from aucuba_engine.report.plot import palette_colour
from aucuba_engine.report.report import Method
from aucuba_engine.stats.arrays import Bools, Floats
from aucuba_engine.stats.selection import Pulse
from aucuba_engine.study.rules import rule_cells


class Predictor:
    """Arrays have one entry for each row of the cohort, NaN where the predictor has no value."""

    def __init__(self, choice: PredictorChoice, index: int, cohort: Cohort, plan: Plan, pulse: Pulse) -> None:
        self.choice = choice
        self.index = index
        self.name = choice.label
        self.colour = palette_colour(index if choice.colour is None else choice.colour)
        self.is_model = choice.column is None
        self.is_ready = choice.scale is not None
        # A score times this is the value that the user knows.
        self.sign = -1 if choice.direction == "lower" else 1
        self._cohort = cohort
        self._plan = plan
        self._column = cohort.dataset[choice.column] if choice.column else None
        self._risks: dict[float | None, Floats] = {}
        if choice.selection:
            # Selecting terms can take long, so it is done now, while `pulse` can still cancel it.
            self.model = Model(choice, cohort, plan, pulse)

    @cached_property
    def model(self) -> Model:
        """The fitted model, or for a marker its one-term model."""
        return Model(self.choice, self._cohort, self._plan)

    @cached_property
    def score(self) -> Floats:
        """Higher means the event. A logistic model's score is its risk, and a Cox model's its log hazard."""
        if self._column is None:
            return self.model.linear_predictor if self._plan.timed else self.risk(None)
        if self.is_ready:
            self.risk(None)
        values = self._cohort.of(self._column.ranking())
        return values if self.sign > 0 else -values

    @cached_property
    def complete(self) -> Bools:
        return ~np.isnan(self.score)

    def score_at(self, horizon: float | None) -> Floats:
        """The score to judge at a horizon: there, a Cox model ranks by its absolute risk."""
        return self.risk(horizon) if self.is_model else self.score

    def risk(self, horizon: float | None) -> Floats:
        if self.is_ready:
            horizon = None
        if horizon not in self._risks:
            self._risks[horizon] = self._given_risk() if self.is_ready else self.model.risk(horizon)
        return self._risks[horizon]

    @property
    def risk_notices(self) -> tuple[Notice, ...]:
        """For an analysis that uses `risk`."""
        if not self.is_ready:
            return self.model.notices
        made_for, horizons = self.choice.horizon, self._plan.horizons
        if not self._plan.timed or made_for in horizons or (made_for is None and len(horizons) < 2):
            return ()
        text = Message(
            "A ready prediction is a risk by one time. Say which horizon “{name}” was made for.",
            name=self.name,
        )
        path = ("predictors", self.index, "horizon")
        fixes = tuple(Fix(format_number(horizon, "exact"), path, horizon) for horizon in horizons)
        return (Notice("prediction_horizon", text, fixes=fixes),)

    @property
    def risk_methods(self) -> tuple[Method, ...]:
        return () if self.is_ready else self.model.methods

    @property
    def level_names(self) -> tuple[str, ...]:
        """For a marker of ordered text, what its values 0, 1, 2 stand for."""
        return self._column.levels.labels if self._column and self._column.kind == "text" else ()

    @cached_property
    def worded_scores(self) -> Floats:
        """The scores that print as more than a number: levels of text, and results beyond a limit."""
        if self._column is None:
            return np.empty(0)
        plain = self._column.numbers()[self._cohort.rows]
        return np.unique(
            self.score[self.complete & (bool(self.level_names) | (self.sign * self.score != plain))]
        )

    def cannot_class(self, value: float) -> bool:
        """Whether some result beyond a detection limit could lie on either side of `value`."""
        if self._column is None or not self._column.has_detection_limits:
            return False
        plain, ranked = (
            values[self._cohort.rows] for values in (self._column.numbers(), self._column.ranking())
        )
        return bool(np.any(np.sign(ranked - plain) * np.sign(value - plain) > 0))

    def rule(self, cutoff: float, horizon: float | None = None) -> dict[str, Any]:
        """The cells `rule` and `cutoff` for a cutoff on the score, such that the printed rule is exact."""
        score = self.score if horizon is None else self.score_at(horizon)
        return rule_cells(
            self._column, self.sign, cutoff, np.max(score, where=score < cutoff, initial=-np.inf)
        )

    def worded(self, score: float, next_lower: float) -> str:
        """One score as the user knows it: a level, a number, or a result beyond a limit."""
        rule, value = rule_cells(self._column, self.sign, score, next_lower).values()
        return (rule.value if rule.value in ("<", ">") else "") + getattr(value, "text", value)

    def _given_risk(self) -> Floats:
        assert self._column is not None
        given = self._column.numbers()[self._cohort.rows]
        if self.choice.scale == "logit":
            return special.expit(given)
        top = 100 if self.choice.scale == "percent" else 1
        if (outside := np.flatnonzero((given < 0) | (given > top))).size:
            text = Message(
                "“{column}” is marked as a risk from 0 to {top}, but row {row:exact} holds {value:exact}.",
                column=self._column.name,
                top=top,
                row=self._cohort.dataset.row_numbers[self._cohort.rows[outside[0]]],
                value=given[outside[0]],
            )
            path = ("predictors", self.index, "scale")
            percent = [Fix(Message("They are percentages"), path, "percent")] if top == 1 else []
            raise Refusal(text, *percent, Fix(Message("Use it as a marker"), path, None))
        # Rounded, so that 7.0 percent meets the threshold 0.07.
        return np.round(given / 100, 15) if top == 100 else given
