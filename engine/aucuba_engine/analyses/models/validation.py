"""How a model should do in new patients: apparent, corrected for optimism, and in validation rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from aucuba_engine.analyses import fields as f
from aucuba_engine.analyses.models.common import horizons_for, methods_of, models, outcome_weights, time_of
from aucuba_engine.analyses.optimism import APPARENT, OPTIMISM_METHOD, auc_optimism, corrected
from aucuba_engine.analyses.panels import forest
from aucuba_engine.analyses.roc.curves import auc_test
from aucuba_engine.analyses.survival.horizons import follow_up
from aucuba_engine.report.message import Message, Text
from aucuba_engine.report.notice import Notice, Severity
from aucuba_engine.report.plot import Series
from aucuba_engine.report.report import Section
from aucuba_engine.report.table import Dash, Field, Shown, Table
from aucuba_engine.stats import concordance, newton
from aucuba_engine.stats.arrays import Floats, ratio
from aucuba_engine.stats.cox import fit_cox
from aucuba_engine.stats.intervals import Estimate, logit_wald, wald
from aucuba_engine.stats.logistic import fit_logistic
from aucuba_engine.stats.resampling import mean_of_estimable
from aucuba_engine.study.parts import Horizon
from aucuba_engine.study.slice import Slice
from aucuba_engine.study.study import Study

MUCH_SHRINKAGE = 0.8
BY_CONSTRUCTION = Shown(1.0, Message("1 (by construction)"))
C_INDEX = Field(
    "c",
    Message("Harrell's C"),
    help=Message("The chance that, of two patients, the one with the higher score has the event first."),
)
SLOPE = Field(
    "slope",
    Message("Calibration slope"),
    help=Message("1 is ideal. Below 1, high risks are too high and low risks too low."),
)
BRIER = Field(
    "brier", Message("Brier score"), help=Message("The mean squared error of the risks. Lower is better.")
)
OPTIMISM = Message("How much better the model looks on the patients it was fitted to than it is.")


def validation(study: Study) -> Section:
    chosen, notices = models(study), list[Notice]()
    measure = C_INDEX if study.plan.timed else f.AUC
    pieces = [
        study.slice(predictor, part) for predictor in chosen for part in study.parts if part.subgroup is None
    ]
    cells = {piece: _discrimination(study, piece) | _slope(study, piece) for piece in pieces if piece.usable}
    rows = [
        {
            **piece.labels,
            "horizon": horizon and horizon.cell,
            **piece.counts,
            **own,
            **_brier(study, piece, horizon),
        }
        for piece, own in cells.items()
        for horizon in (horizons_for(study, piece, notices) if study.horizons else []) or [None]
    ]
    fields = [field for own in (measure, SLOPE, BRIER) for field in _with_correction(own)]
    lines = [line for piece, own in cells.items() for line in _lines(piece, own, measure)]
    title = Message("Apparent and corrected performance")
    return Section(
        tuple(_sentence(piece, own, measure) for piece, own in cells.items()),
        (forest("model_validation", title, measure.title, lines, 0.5),),
        (Table.of("validation", title, (*f.WHO, f.N, f.EVENTS, *fields), rows, [APPARENT], upright=True),),
        (*notices, *(notice for piece, own in cells.items() for notice in _overfitting(piece, own))),
        (*methods_of(chosen), *([OPTIMISM_METHOD] if study.resamples else []), *study.resampling_method),
    )


def _with_correction(field: Field) -> Iterator[Field]:
    yield field
    yield Field(f"{field.key}_optimism", Message("{title}, optimism", title=field.title), help=OPTIMISM)
    title = Message("{title}, corrected", title=field.title)
    yield Field(f"{field.key}_corrected", title, help=f.SENSITIVITY_CORRECTED.help)


def _corrected(
    study: Study, key: str, apparent: float, optimism: float | None, *limits: float
) -> dict[str, Any]:
    return {
        f"{key}_optimism": Dash(study.not_resampled) if optimism is None else optimism,
        f"{key}_corrected": corrected(study, apparent, optimism, *limits),
    }


def _discrimination(study: Study, piece: Slice) -> dict[str, Any]:
    if study.plan.timed:
        key, known = "c", follow_up(study, piece)
        apparent = logit_wald(
            *study.keep((piece, "model_c"), lambda: concordance.harrell(known, piece.score))
        )
    else:
        key, apparent = "auc", auc_test(study, piece).auc
    if not piece.is_apparent:
        return {key: apparent}
    optimism = c_optimism(study, piece) if study.plan.timed else auc_optimism(study, piece)
    return {key: apparent, **_corrected(study, key, apparent.value, optimism)}


def c_optimism(study: Study, piece: Slice) -> float | None:
    def gaps() -> Iterator[Floats]:
        known = follow_up(study, piece)
        for weights, scores in _refits(study, piece, None):
            yield concordance.harrell_c(known, scores, weights) - concordance.harrell_c(known, scores)

    return study.resampled((piece, "c_optimism"), lambda: _mean(gaps()))


def _slope(study: Study, piece: Slice) -> dict[str, Any]:
    if not piece.is_apparent:
        score = piece.predictor.model.linear_predictor[None, piece.rows]
        slope, se = study.keep((piece, "model_slope"), lambda: _slopes(study, piece, score, newton.EXACT))
        return {"slope": wald(slope[0], se[0])}

    def shortfalls() -> Iterator[Floats]:
        for _, risks in _refits(study, piece, None):
            scores = risks if study.plan.timed else special.logit(np.clip(risks, 1e-300, 1 - 1e-16))
            yield 1 - _slopes(study, piece, scores, newton.RESAMPLED * 10)[0]

    if not piece.predictor.model.used[1:].any():
        return {"slope": np.nan}
    optimism = study.resampled((piece, "slope_optimism"), lambda: _mean(shortfalls()))
    return {"slope": BY_CONSTRUCTION, **_corrected(study, "slope", 1.0, optimism, -np.inf, np.inf)}


def _slopes(study: Study, piece: Slice, scores: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """The outcome regressed on each of a batch of linear predictors."""
    if study.plan.timed:
        time = follow_up(study, piece).time
        fit = fit_cox(scores[..., None], time, piece.event, start=np.ones(1), tolerance=tolerance)
    else:
        x = np.stack([np.ones_like(scores), scores], axis=1).mT
        fit = fit_logistic(x, piece.event, start=np.array([0.0, 1.0]), tolerance=tolerance)
    return np.where(fit.failed, np.nan, fit.coefficients[:, -1]), fit.se[:, -1]


def _brier(study: Study, piece: Slice, horizon: Horizon | None) -> dict[str, Any]:
    if study.plan.timed and not horizon:
        return {}
    in_data = outcome_weights(study, piece, horizon)

    def score(risk: Floats, case: Floats, control: Floats) -> Any:
        errors = np.array([np.vecdot(case, (1 - risk) ** 2), np.vecdot(control, risk**2)])
        if study.prevalence is None:
            return errors.sum(axis=0) / (case.sum(axis=-1) + control.sum(axis=-1))
        of_cases, of_controls = ratio(errors[0], case.sum(axis=-1)), ratio(errors[1], control.sum(axis=-1))
        return study.prevalence * of_cases + (1 - study.prevalence) * of_controls

    def gaps() -> Iterator[Floats]:
        for weights, risks in _refits(study, piece, time_of(horizon)):
            yield score(risks, *outcome_weights(study, piece, horizon, weights)) - score(risks, *in_data)

    apparent = score(piece.risk(time_of(horizon)), *in_data)
    if not piece.is_apparent:
        return {"brier": apparent}
    optimism = study.resampled((piece, "brier_optimism", horizon), lambda: _mean(gaps()))
    return {"brier": apparent, **_corrected(study, "brier", apparent, optimism)}


def _refits(study: Study, piece: Slice, horizon: float | None) -> Iterator[tuple[Floats, Floats]]:
    for weights, risks in study.bootstrap(piece, refit=True, horizon=horizon):
        assert risks is not None
        yield weights, risks


def _mean(batches: Iterator[Floats]) -> float:
    return float(mean_of_estimable(np.concatenate([[], *batches])))


def _lines(piece: Slice, cells: dict[str, Any], measure: Field) -> Iterator[tuple[Text, Series, Estimate]]:
    series, name = replace(piece.series(), stroke="solid"), piece.predictor.name
    yield (
        Message("{name}, apparent", name=name) if piece.is_apparent else piece.name,
        series,
        cells[measure.key],
    )
    if isinstance(value := cells.get(f"{measure.key}_corrected"), float):
        yield Message("{title}, corrected", title=name), series, Estimate(value)


def _sentence(piece: Slice, cells: dict[str, Any], measure: Field) -> Message:
    values = {"name": piece.predictor.name, "measure": measure.title, "value": cells[measure.key]}
    if not piece.is_apparent:
        return Message("{measure} for {name} is {value:figure} in the validation sample.", **values)
    if isinstance(better := cells[f"{measure.key}_corrected"], Dash):
        return Message("{measure} for {name} is an apparent {value:figure}.", **values)
    return Message(
        "{measure} for {name} is {corrected:figure} when corrected for optimism, from an apparent {value:figure}.",
        corrected=better,
        **values,
    )


def _overfitting(piece: Slice, cells: dict[str, Any]) -> Iterator[Notice]:
    if isinstance(slope := cells.get("slope_corrected"), float) and slope < MUCH_SHRINKAGE:
        text = Message(
            "{name} is overfitted (corrected slope {slope:figure}): its risks will be too extreme in new patients, "
            "and even its corrected figures may flatter it.",
            name=piece.predictor.name,
            slope=slope,
        )
        yield Notice("overfitted", text, Severity.WARNING)
