"""Slices as risks at a horizon: what decision curves and calibration both judge."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from aucuba_engine.analyses.survival.horizons import chosen_horizons, follow_up, risk_out_of_range
from aucuba_engine.report.message import Message, Text
from aucuba_engine.report.notice import Notice, Refusal, Severity
from aucuba_engine.report.report import Method
from aucuba_engine.stats.arrays import Bools, Floats
from aucuba_engine.stats.calibration import prevalence_weights
from aucuba_engine.study.parts import Horizon, at_horizon
from aucuba_engine.study.slice import Slice
from aucuba_engine.study.study import Study

STAND_INS = Method(
    Message(
        "To keep these intervals from being too narrow in small samples, each resample was padded with a random "
        "number of made-up patients (mean 0.5) of each outcome at the lowest and the highest risk."
    )
)


@dataclass(frozen=True)
class Forecast:
    """A slice's risks. A yes-or-no outcome has no horizon."""

    piece: Slice
    horizon: Horizon | None

    @property
    def time(self) -> float | None:
        return self.horizon.time if self.horizon else None

    @property
    def when(self) -> Text | None:
        return self.horizon.text if self.horizon else None

    @property
    def risk(self) -> Floats:
        return self.piece.risk(self.time)

    @property
    def labels(self) -> dict[str, Any]:
        return {**self.piece.labels, "horizon": self.horizon.cell if self.horizon else None}

    @property
    def name(self) -> Text:
        return at_horizon(self.piece.name, self.horizon)


@dataclass(frozen=True)
class Forecasts:
    usable: list[Forecast]
    out_of_range: list[Forecast]
    notices: tuple[Notice, ...]
    methods: tuple[Method, ...]


def forecasts(study: Study, *, shared: bool = False) -> Forecasts:
    every = study.slices(shared=shared)
    fitted = [p for p in study.compared if p.is_ready or study.development(p).usable]
    slices = [piece for piece in every if piece.predictor in fitted and not piece.part.shares_controls]
    horizons: list[Horizon | None] = [*chosen_horizons(study)] if study.plan.timed else [None]
    usable, beyond, notices = [], [], []
    for horizon in horizons:
        for piece in slices:
            made_for = piece.predictor.choice.horizon
            if horizon and made_for in study.plan.horizons and made_for != horizon.typed:
                continue
            if horizon and (notice := risk_out_of_range(study, piece, horizon)):
                beyond.append(Forecast(piece, horizon))
                notices.append(notice)
            else:
                usable.append(Forecast(piece, horizon))
    if unfitted := [p.name for p in study.compared if p not in fitted]:
        text = Message(
            "Turning {names} into a risk needs development patients both with and without the event.",
            names=unfitted,
        )
        if not slices:
            raise Refusal(text)
        notices.append(Notice("no_risk", text, Severity.WARNING))
    if study.parts[-1].shares_controls:
        text = Message(
            "“{column}” is known only after the event, so risks can't be judged within its levels.",
            column=study.plan.subgroup,
        )
        notices.append(Notice("subgroups_of_cases", text, Severity.NOTE))
    notices += [notice for predictor in fitted for notice in predictor.risk_notices]
    if converted := [p.name for p in fitted if not (p.is_ready or p.is_model)]:
        text = Message("A one-term model turned these markers into risks: {names}.", names=converted)
        notices.append(Notice("marker_as_risk", text, Severity.NOTE))
    methods = [method for predictor in fitted for method in predictor.risk_methods]
    if study.prevalence and any(piece.part.subgroup for piece in slices):
        methods.append(
            Method(
                Message("Subgroups keep the weights that bring their whole sample to the stated prevalence.")
            )
        )
    return Forecasts(usable, beyond, tuple(notices), tuple(methods))


def outcome_of(study: Study, forecast: Forecast) -> Bools:
    """Who had the event, by the horizon if there is one."""
    horizon, piece = forecast.horizon, forecast.piece
    return follow_up(study, piece).cases(horizon.time) if horizon else piece.event


def row_weights(study: Study, forecast: Forecast, weights: Floats | None = None) -> Floats:
    """Allowing for censoring or a stated prevalence."""
    piece = forecast.piece
    if forecast.horizon:
        return follow_up(study, piece).reweighted(forecast.horizon.time, weights)
    weights = np.ones(len(piece)) if weights is None else weights
    if study.prevalence and piece.part.subgroup is None:
        return prevalence_weights(piece.event, weights, study.prevalence)
    return weights * in_population(study, piece, study.everyone_of(piece))


def outcome_weights(study: Study, forecast: Forecast, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """Each row's weight as a case and as a control."""
    weights, event = row_weights(study, forecast, weights), outcome_of(study, forecast)
    return weights * event, weights * ~event


def in_population(study: Study, piece: Slice, everyone: Slice) -> Floats | float:
    """A stated prevalence is everyone's. A subgroup keeps their weights, and so has a prevalence of its own."""
    if not study.prevalence or piece.part.subgroup is None:
        return 1.0
    sampled = everyone.event_share
    return np.where(piece.event, study.prevalence / sampled, (1 - study.prevalence) / (1 - sampled))
