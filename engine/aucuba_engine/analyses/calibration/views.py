"""The Calibration tab's views."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from aucuba_engine.analyses import fields as f
from aucuba_engine.analyses.calibration import fields, figures
from aucuba_engine.analyses.calibration.optimism import corrected_calibration
from aucuba_engine.analyses.calibration.plots import calibration_plot
from aucuba_engine.analyses.optimism import APPARENT, optimism_methods
from aucuba_engine.analyses.panels import headline_first
from aucuba_engine.analyses.risks import STAND_INS, Forecast, forecasts
from aucuba_engine.analyses.spread import QUARTILES, by_outcome, quartile_rows
from aucuba_engine.analyses.survival.horizons import OUT_OF_RANGE
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Notice
from aucuba_engine.report.numbers import format_number
from aucuba_engine.report.plot import Axis, padded
from aucuba_engine.report.report import Method, Section
from aucuba_engine.report.table import Dash, Row, Table
from aucuba_engine.study.study import Study

BY_CONSTRUCTION = Message(
    "On the patients it was fitted to, a model looks well calibrated by construction. To judge calibration, use "
    "the corrected figures, validation data or ready predictions."
)


def calibration_curves(study: Study) -> Section:
    found = forecasts(study)
    cells = dict(zip(found.usable, study.each(partial(_cells, study), found.usable), strict=True))
    beyond = dict.fromkeys(("slope", "observed_expected", "brier"), Dash(OUT_OF_RANGE))
    rows = [*cells.values(), *({**forecast.labels, **beyond} for forecast in found.out_of_range)]
    fitted_here = any(forecast.piece.risk_is_apparent for forecast in cells)
    notes = [BY_CONSTRUCTION, APPARENT] * fitted_here
    tables = [
        Table.of("calibration", Message("Calibration"), fields.MAIN, rows, notes),
        Table.of("statistics", Message("All statistics"), fields.EVERY, rows, notes[:1], upright=True),
        Table.of(
            "groups", Message("Groups"), fields.GROUPS, [_groups(study, forecast) for forecast in cells]
        ),
    ]
    if equations := [
        _equation(row) for forecast, row in cells.items() if not forecast.piece.risk_is_apparent
    ]:
        tables.append(Table.of("recalibrated", Message("Recalibrated equation"), fields.EQUATION, equations))
    in_order = sorted(
        cells, key=lambda each: (each.piece.part is not study.headline_part, each.piece.predictor.index)
    )
    return Section(
        tuple(
            text
            for each, row in cells.items()
            if each.piece.part is study.headline_part
            for text in _sentences(each, row)
        ),
        tuple(study.each(partial(calibration_plot, study), in_order)),
        tuple(table for table in tables if len(table)),
        (*found.notices, *_notices(cells)),
        (*_methods(study, fitted_here), *found.methods),
    )


def risk_by_outcome(study: Study) -> Section:
    found = forecasts(study)
    title = Message("Predicted risk by outcome")
    plots, rows, sentences = {}, [], []
    for forecast in found.usable:
        piece, risk = forecast.piece, forecast.risk
        axis = Axis(Message("Predicted risk"), padded(risk, np.zeros(1)), "percent")
        plots[piece] = by_outcome("risk_by_outcome", title, piece, risk, axis)
        rows += (own := quartile_rows(piece, risk))
        if piece.part is study.headline_part:
            sentences.append(
                Message(
                    "The median risk from {name} is {cases:percent} with the event and {controls:percent} without it.",
                    name=piece.name,
                    cases=own[0]["median"],
                    controls=own[1]["median"],
                )
            )
    shown = (*f.WHO, f.GROUP, f.N, *(replace(field, style="percent") for field in QUARTILES))
    return Section(
        tuple(sentences),
        tuple(plots[piece] for piece in headline_first(list(plots))),
        (Table.of("risk_by_outcome", title, shown, rows),),
        found.notices,
    )


def _cells(study: Study, forecast: Forecast) -> dict[str, Any]:
    cells = {**forecast.labels, **figures.statistics(study, forecast)}
    return cells | corrected_calibration(study, forecast) if forecast.piece.risk_is_apparent else cells


def _groups(study: Study, forecast: Forecast) -> Row:
    groups = figures.groups(study, forecast)
    counts = {"n": groups.n.astype(int), "events": groups.events.astype(int)}
    return {**forecast.labels, "group": np.arange(1, len(groups.n) + 1), **groups._asdict(), **counts}


def _equation(row: dict[str, Any]) -> Row:
    intercept, slope = row["intercept"].value, row["slope"].value
    equation = Message(
        "logit(new risk) = {intercept} {sign} {slope} × logit(risk)",
        intercept=format_number(intercept, "significant"),
        sign="−" if slope < 0 else "+",
        slope=format_number(abs(slope), "significant"),
    )
    return {**row, "equation": equation if np.isfinite(slope) else np.nan}


def _sentences(forecast: Forecast, row: dict[str, Any]) -> Iterator[Message]:
    name, level, slope = forecast.name, row["in_the_large"], row["slope"]
    if forecast.piece.risk_is_apparent:
        yield Message(
            "The risks from {name} were fitted to these patients, so good calibration here is no finding.",
            name=name,
        )
        if isinstance(corrected := row["slope_corrected"], float) and np.isfinite(corrected):
            yield Message(
                "Corrected for optimism, its calibration slope is {slope:figure}; the ideal is 1.",
                slope=corrected,
                name=name,
            )
        return
    if level.high < 0:
        yield Message(
            "The risks from {name} run too high (calibration-in-the-large {value:figure}).",
            name=name,
            value=level,
        )
    elif level.low > 0:
        yield Message(
            "The risks from {name} run too low (calibration-in-the-large {value:figure}).",
            name=name,
            value=level,
        )
    elif np.isfinite(level.low):
        yield Message(
            "The risks from {name} are not clearly too high or too low: calibration-in-the-large is {value:figure}.",
            name=name,
            value=level,
        )
    if slope.high < 0:
        yield Message("They run the wrong way: the slope is {value:figure}.", value=slope, name=name)
    elif slope.high < 1:
        yield Message("They are too extreme: the slope is {value:figure}.", value=slope, name=name)
    elif slope.low > 1:
        yield Message("They vary too little: the slope is {value:figure}.", value=slope, name=name)
    elif slope.high - slope.low > 1:
        yield Message("The slope, {value:figure}, is too uncertain to judge.", value=slope, name=name)
    elif np.isfinite(slope.low):
        yield Message(
            "The slope, {value:figure}, is not clearly different from the ideal of 1.", value=slope, name=name
        )


def _notices(cells: dict[Forecast, dict[str, Any]]) -> Iterator[Notice]:
    if certain := [forecast.name for forecast, row in cells.items() if "n_logit" in row]:
        text = Message(
            "Some risks from {names} are exactly 0 or 1. They have no logit, so the slope, intercepts, R², D, U "
            "and Q leave them out.",
            names=certain,
        )
        yield Notice("certain_risk", text)


def _methods(study: Study, fitted_here: bool) -> Iterator[Method]:
    text = Message(
        "Calibration was judged by a lowess curve, the slope and intercept of a logistic recalibration, "
        "calibration-in-the-large and the Brier score."
    )
    yield Method(text, ("cleveland1979", "vancalster2019"))
    if study.plan.timed:
        text = Message(
            "At a horizon, these weight patients by the inverse probability of remaining uncensored."
        )
        yield Method(text, ("graf1999",))
    elif study.prevalence:
        yield Method(
            Message("Patients were weighted to a prevalence of {share:percent}.", share=study.prevalence)
        )
    else:
        yield Method(
            Message("Spiegelhalter's and the Hosmer-Lemeshow tests are also given."),
            ("spiegelhalter1986", "hosmer1980"),
        )
    if study.resamples and study.plan.analyses.calibration.band:
        yield Method(Message("The smooth curve's band is a pointwise bootstrap percentile interval."))
        yield from (STAND_INS, *study.resampling_method)
    if fitted_here:
        yield from optimism_methods(study)
