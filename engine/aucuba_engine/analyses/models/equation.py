"""A model written out, so that a reader can work out its risks."""

from collections.abc import Iterator

import numpy as np

from aucuba_engine.analyses import fields as f
from aucuba_engine.analyses.survival.horizons import out_of_range
from aucuba_engine.fitting.design import CodedTerm
from aucuba_engine.fitting.model import Fits, Model
from aucuba_engine.report.message import Message, Text
from aucuba_engine.report.table import Field, Row, Table
from aucuba_engine.study.predictor import Predictor
from aucuba_engine.study.study import Study

FIELDS = (
    f.PREDICTOR,
    f.HORIZON,
    Field("quantity", Message("Quantity"), "text"),
    Field("formula", Message("Formula"), "text"),
)
STEP_FIELDS = (
    f.PREDICTOR,
    f.HORIZON,
    Field("step", Message("Step"), "count"),
    Field("h1", "h1", "exact"),
    Field("h2", "h2", "exact"),
)
NOTE = Message(
    "LP is the linear predictor: add up its lines. [a = b] is 1 where that holds, and otherwise 0."
)
COMPETING = Message(
    "Start with S = 1. At each step of the baseline hazards, let a = h1 × exp(LP) and b = h2 × exp(LP2); add "
    "S × (1 − exp(−a − b)) × a / (a + b) to the risk, then multiply S by exp(−a − b)."
)


def equation_tables(study: Study, chosen: list[Predictor]) -> Iterator[Table]:
    rows: list[Row] = []
    steps: list[Row] = []
    for predictor in chosen:
        model, who = predictor.model, {"predictor": predictor.name}
        lines: list[tuple[str, Text]] = [*_linear("LP", model, model.fits)]
        if model.fits.rival:
            lines += _linear("LP2", model, model.fits.rival)
        lines += (line for term in model.used_terms if term.form == "spline" for line in _spline(term))
        rows += [{**who, "quantity": quantity, "formula": formula} for quantity, formula in lines]
        risk = {**who, "quantity": Message("Risk")}
        if not study.plan.timed:
            rows.append({**risk, "formula": "1 / (1 + exp(−LP))"})
            continue
        for horizon in study.horizons:
            if out_of_range(study, study.development(predictor), horizon):
                continue
            own, *rival = model.hazard_steps(model.fits, horizon.time)[:, 0]
            formula = COMPETING if rival else f"1 − exp(−{_number(own[0])} × exp(LP))"
            rows.append({**risk, "horizon": horizon.cell, "formula": formula})
            if rival:
                steps.append(
                    {
                        **who,
                        "horizon": horizon.cell,
                        "step": np.arange(len(own)) + 1,
                        "h1": own,
                        "h2": rival[0],
                    }
                )
    yield Table.of("equation", Message("Equation"), FIELDS, rows, [NOTE])
    if steps:
        yield Table.of("baseline_hazards", Message("Baseline hazards"), STEP_FIELDS, steps, listing=True)


def _linear(quantity: str, model: Model, fits: Fits) -> Iterator[tuple[str, str]]:
    beta, _ = model.regression.in_own_units(fits.coefficients[0], np.eye(len(model.term)))
    yield quantity, _number(beta[0])
    for name, value, index in zip(model.design.names, beta[1:], model.design.term, strict=True):
        if value:
            factor = f"[{name}]" if model.design.terms[index].form == "category" else name
            yield quantity, f"{_signed(value)} × {factor}"


def _spline(term: CodedTerm) -> Iterator[tuple[str, str]]:
    knots = term.points
    cubes = [f"max({term.name} {_signed(-knot)}, 0)³" for knot in knots]
    for name, knot, cube in zip(term.column_names[1:], knots, cubes, strict=False):
        share = (knots[-1] - knot) / (knots[-1] - knots[-2])
        top = f"{cube} {_signed(-share)} × {cubes[-2]} {_signed(share - 1)} × {cubes[-1]}"
        yield name, f"({top}) / {_number((knots[-1] - knots[0]) ** 2)}"


def _number(value: float) -> str:
    return f"{value:z.8g}".replace("-", "−")


def _signed(value: float) -> str:
    return f"{'−' if value < 0 else '+'} {_number(abs(value))}"
