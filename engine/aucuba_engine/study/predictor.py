"""One idea of a predictor: a marker, a ready prediction or a model, as a score and as a risk."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from aucuba_engine.cohort import RULE_SIGNS, Cohort
from aucuba_engine.fitting.model import Model
from aucuba_engine.plan import Plan, PredictorChoice
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Fix, Notice, Refusal
from aucuba_engine.report.numbers import format_number
from aucuba_engine.report.report import Method
from aucuba_engine.report.table import Shown
from aucuba_engine.stats.arrays import Bools, Floats
from aucuba_engine.stats.cutoffs import printable


class Predictor:
    """Arrays have one entry for each row of the cohort, NaN where the predictor has no value."""

    def __init__(self, choice: PredictorChoice, index: int, cohort: Cohort, plan: Plan) -> None:
        self.choice = choice
        self.index = index
        self.name = choice.label
        self.is_model = choice.column is None
        self.is_ready = choice.scale is not None
        # A score times this is the value that the user knows.
        self.sign = -1 if choice.direction == "lower" else 1
        self._cohort = cohort
        self._plan = plan
        self._column = cohort.dataset[choice.column] if choice.column else None
        self._risks: dict[float | None, Floats] = {}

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
        return self.sign * self._column.ranking()[self._cohort.rows]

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
        if not self._plan.timed or len(self._plan.horizons) < 2 or self.choice.horizon:
            return ()
        text = Message(
            "A ready prediction is a risk by one time. Say which horizon “{name}” was made for.",
            name=self.name,
        )
        path = ("predictors", self.index, "horizon")
        fixes = tuple(Fix(format_number(horizon, "exact"), path, horizon) for horizon in self._plan.horizons)
        return (Notice("prediction_horizon", text, fixes=fixes),)

    @property
    def risk_methods(self) -> tuple[Method, ...]:
        return () if self.is_ready else self.model.methods

    def rule(self, cutoff: float, horizon: float | None = None) -> dict[str, Any]:
        """The cells `rule` and `cutoff` for a cutoff on the score, such that the printed rule is exact."""
        sign = "<=" if self.sign < 0 else ">="
        score = self.score if horizon is None else self.score_at(horizon)
        value = self.sign * cutoff + 0.0
        rows = np.flatnonzero(score == cutoff)
        if self._column is not None and len(rows):
            plain = float(self._column.numbers()[self._cohort.rows[rows[0]]])
            if self._column.kind == "text":
                return {"rule": _sign(sign), "cutoff": self._column.levels.labels[int(plain)]}
            if plain != value:
                limit = ">" if value > plain else "<"
                rule = (
                    _sign(limit)
                    if limit == sign[0]
                    else Shown(f"{sign} {limit}", f"{RULE_SIGNS[sign]} {limit}")
                )
                return {"rule": rule, "cutoff": Shown(plain, format_number(plain, "exact"))}
        short = self.sign * printable(cutoff, np.max(score, where=score < cutoff, initial=-np.inf))
        return {"rule": _sign(sign), "cutoff": Shown(value, format_number(short, "exact"))}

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


def rule_text(cells: Mapping[str, Any]) -> str:
    """The cells of `Predictor.rule` as they read in a sentence."""
    return " ".join(str(getattr(cells[key], "text", cells[key])) for key in ("rule", "cutoff"))


def _sign(rule: str) -> Shown:
    return Shown(rule, RULE_SIGNS[rule])
