"""Risks for single patients: one who is typed in, and each one in the file."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from aucuba_engine.analyses import fields as f
from aucuba_engine.analyses.models.common import (
    RISK,
    horizons_for,
    methods_of,
    models,
    refuse_if_empty,
)
from aucuba_engine.fitting.design import CodedTerm
from aucuba_engine.fitting.model import Model
from aucuba_engine.plan import Value
from aucuba_engine.reading.values import key, parse_bare_number
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Notice, NotReady, Refusal, Severity
from aucuba_engine.report.report import Section
from aucuba_engine.report.table import Field, Row, Shown, Table
from aucuba_engine.stats.arrays import Floats
from aucuba_engine.stats.intervals import Estimate, wald
from aucuba_engine.study.parts import SAMPLE_NAMES, Horizon, at_horizon
from aucuba_engine.study.study import Study

NO_RISK = Message("A value is missing, or is a level that development never saw.")


class Question(NamedTuple):
    """A column that the calculator needs: one of `levels`, or else a number, seen from `low` to `high`."""

    column: str
    levels: tuple[str, ...]
    low: float
    high: float


def _questions(study: Study) -> list[Question]:
    """What to ask for, for all the models together."""
    asked = (_question(p.model, term) for p in models(study) for term in p.model.used_terms)
    return list({question.column: question for question in asked}.values())


def calculator(study: Study) -> Section:
    chosen = models(study)
    patient = {
        name: value for name, value in study.plan.analyses.models.patient.items() if str(value).strip()
    }
    ready = [p for p in chosen if patient and all(term.column.name in patient for term in p.model.used_terms)]
    if not ready:
        wanted = [question.column for question in _questions(study) if question.column not in patient]
        raise NotReady(Message("Enter the patient's values: {columns}.", columns=wanted or ["–"]))
    rows, summary, notices, faults = list[Row](), list[Message](), list[Notice](), list[Notice]()
    for predictor in ready:
        model = predictor.model
        columns = _columns(model, patient, notices)
        for horizon in horizons_for(study, study.development(predictor), faults):
            risk = _estimate(model, columns, horizon)
            rows.append(
                {"predictor": predictor.name, "horizon": horizon and horizon.cell, "patient_risk": risk}
            )
            name = at_horizon(predictor.name, horizon)
            summary.append(Message("By {name}, this patient's risk is {risk:percent}.", name=name, risk=risk))
    refuse_if_empty(rows, faults)
    fields = (f.PREDICTOR, f.HORIZON, replace(RISK, key="patient_risk", bare=study.plan.timed))
    entered = [f"{q.column} = {patient[q.column]}" for q in _questions(study) if q.column in patient]
    note = Message("For a patient with {values}.", values=entered)
    table = Table.of("calculator", Message("One patient's risk"), fields, rows, [note])
    return Section(tuple(summary), (), (table,), tuple(dict.fromkeys(notices + faults)))


def patients(study: Study) -> Section:
    if not any(choice.scale for choice in study.plan.predictors):
        models(study)
    chosen = [predictor for predictor in study.predictors if predictor.is_model or predictor.is_ready]
    cohort, threshold, notices = study.cohort, study.plan.analyses.dca.threshold, list[Notice]()
    fields = [Field("row", Message("Row"), "exact", Message("The row's number in its file."))]
    columns: dict[str, Any] = {"row": cohort.dataset.row_numbers[cohort.rows]}
    if study.plan.validation:
        samples = [Shown(sample, name) for sample, name in SAMPLE_NAMES.items()]
        fields.append(f.SAMPLE)
        columns["sample"] = [samples[validates] for validates in (~cohort.development).tolist()]
    for predictor in chosen:
        horizons = (
            [None] if predictor.is_ready else horizons_for(study, study.development(predictor), notices)
        )
        for horizon in horizons:
            risk, name = (
                predictor.risk(horizon.time if horizon else None),
                at_horizon(predictor.name, horizon),
            )
            suffix = f"{predictor.name}_{horizon.typed:g}" if horizon else predictor.name
            fields += [
                Field(
                    f"risk_{suffix}",
                    Message("{name}: risk", name=name),
                    "percent",
                    undefined=NO_RISK,
                    bare=True,
                ),
                Field(
                    f"class_{suffix}",
                    Message("{name}: class", name=name),
                    "count",
                    undefined=NO_RISK,
                    bare=True,
                ),
            ]
            columns |= {
                f"risk_{suffix}": risk,
                f"class_{suffix}": np.where(np.isnan(risk), np.nan, risk >= threshold),
            }
    note = Message(
        "The class is 1 at a risk of {threshold:percent} or more, and otherwise 0.", threshold=threshold
    )
    table = Table("patients", Message("Each patient's risk"), tuple(fields), columns, (note,), listing=True)
    return Section(tables=(table,), notices=tuple(notices), methods=methods_of(chosen))


def _question(model: Model, term: CodedTerm) -> Question:
    seen, column = term.values[model.design.fitted], term.column
    ordered = column.levels.labels if column.kind == "text" else ()
    levels = tuple(term.level_names) if term.form == "category" else ordered
    return Question(column.name, levels, float(seen.min()), float(seen.max()))


def _columns(model: Model, patient: dict[str, Value], notices: list[Notice]) -> Floats:
    """The patient as one row of the model's columns. A term that the model doesn't use counts for nothing."""
    return np.vstack(
        [
            term.expand(np.array([_value(model, term, patient[term.column.name], notices)]))
            if term in model.used_terms
            else np.zeros((len(term.column_names), 1))
            for term in model.design.terms
        ]
    )


def _value(model: Model, term: CodedTerm, typed: Value, notices: list[Notice]) -> float:
    question = _question(model, term)
    values = {"column": question.column, "value": str(typed)}
    if question.levels:
        level = term.column.levels.find(typed)
        if level is None or not term.known(np.array([level], float))[0]:
            text = Message(
                "“{column}” must be one of {levels}, not “{value}”.", levels=question.levels, **values
            )
            raise Refusal(text)
        return level
    number = parse_bare_number(key(typed))
    if number is None or not abs(number.value) < 1e100:
        raise Refusal(Message("“{column}” needs a number, not “{value}”.", **values))
    if isinstance(typed, str) and number.doubtful and number.mark == ",":
        raise Refusal(
            Message("“{value}” for “{column}” could be read two ways. Type it without a comma.", **values)
        )
    if term.form == "log" and number.value <= 0:
        raise Refusal(Message("“{column}” needs a number above 0, not “{value}”.", **values))
    if not question.low <= number.value <= question.high:
        text = Message(
            "{value} is outside the values of “{column}” that the model learnt from ({low} to {high}), so the "
            "calculator's risk is a guess.",
            low=question.low,
            high=question.high,
            **values,
        )
        notices.append(Notice("outside_range", text, Severity.WARNING))
    return number.value


def _estimate(model: Model, columns: Floats, horizon: Horizon | None) -> Estimate:
    if horizon:
        return Estimate(model.risk_for(columns, horizon.time)[0])
    row = model.regression.standardised(columns)[:, 0]
    se = np.sqrt(abs(row @ model.solution.fit.covariance[0] @ row))
    return Estimate(*special.expit(wald(model.predict(columns)[0], se)))
