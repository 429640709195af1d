"""Slices as risks at a horizon: what decision curves and calibration both judge."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from aucuba_engine.analyses.survival.horizons import chosen_horizons, follow_up, out_of_range
from aucuba_engine.report.message import Message, Text
from aucuba_engine.report.notice import Notice, Severity
from aucuba_engine.report.report import Method
from aucuba_engine.stats.arrays import Floats
from aucuba_engine.stats.calibration import prevalence_weights
from aucuba_engine.study.parts import Horizon
from aucuba_engine.study.slice import Slice
from aucuba_engine.study.study import Study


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
        name = self.piece.name
        return Message("{name} at {horizon}", name=name, horizon=self.when) if self.horizon else name


@dataclass(frozen=True)
class Forecasts:
    usable: list[Forecast]
    out_of_range: list[Forecast]
    notices: tuple[Notice, ...]
    methods: tuple[Method, ...]


def forecasts(study: Study, *, shared: bool = False) -> Forecasts:
    slices = study.slices(shared=shared)
    horizons: list[Horizon | None] = [*chosen_horizons(study)] if study.plan.timed else [None]
    usable, beyond, notices = [], [], []
    for horizon in horizons:
        for piece in slices:
            made_for = piece.predictor.choice.horizon
            if horizon and made_for in study.plan.horizons and made_for != horizon.typed:
                continue
            if horizon and (notice := out_of_range(study, piece, horizon)):
                beyond.append(Forecast(piece, horizon))
                notices.append(notice)
            else:
                usable.append(Forecast(piece, horizon))
    notices += [notice for predictor in study.compared for notice in predictor.risk_notices]
    if converted := [p.name for p in study.compared if not (p.is_ready or p.is_model)]:
        text = Message("A one-term model turned these markers into risks: {names}.", names=converted)
        notices.append(Notice("marker_as_risk", text, Severity.NOTE))
    methods = (method for predictor in study.compared for method in predictor.risk_methods)
    return Forecasts(usable, beyond, tuple(notices), tuple(methods))


def outcome_weights(study: Study, forecast: Forecast, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """Each row's weight as a case and as a control, allowing for censoring or a stated prevalence."""
    piece = forecast.piece
    if forecast.horizon:
        return follow_up(study, piece).ipcw(forecast.horizon.time, weights)
    weights = np.ones(len(piece)) if weights is None else weights
    if study.prevalence:
        return prevalence_weights(piece.event, weights, study.prevalence)
    return weights * piece.event, weights * ~piece.event
