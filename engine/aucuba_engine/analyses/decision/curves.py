"""Decision curves, and the same decisions counted as interventions avoided."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from aucuba_engine.analyses import fields as f
from aucuba_engine.analyses.decision.benefit import Benefit, Scale, at
from aucuba_engine.analyses.decision.plots import THRESHOLD, benefit_plot, panels
from aucuba_engine.analyses.optimism import APPARENT, MODEL_APPARENT, optimism_methods
from aucuba_engine.analyses.risks import STAND_INS, Forecasts, forecasts
from aucuba_engine.analyses.survival.horizons import OUT_OF_RANGE
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Notice, Severity
from aucuba_engine.report.report import Method, Section
from aucuba_engine.report.table import Dash, Field, Row, Table, dashed
from aucuba_engine.stats.intervals import Estimate
from aucuba_engine.stats.net_benefit import HUNDREDTHS
from aucuba_engine.study.study import Study

UNKNOWN = Message(
    "At this threshold the resamples gave no range, or the positives were not followed to the horizon."
)
AT_THRESHOLD = Field(
    "threshold", THRESHOLD, "percent", Message("The risk at or above which a patient would be treated.")
)
NET_BENEFIT = Field(
    "net_benefit",
    Message("Net benefit"),
    help=Message(
        "True positives for each patient, less false positives weighted by the threshold's odds. Higher is better."
    ),
    undefined=UNKNOWN,
)
CORRECTED = Field(
    "net_benefit_corrected",
    Message("Corrected net benefit"),
    help=f.CORRECTED,
    undefined=UNKNOWN,
)
TREAT_ALL = Field(
    "net_benefit_all",
    Message("Treat all"),
    help=Message("The net benefit of treating everyone. Treating no one has 0."),
)
STANDARDIZED = Field(
    "standardized_net_benefit",
    Message("Standardised net benefit"),
    help=Message("Net benefit over the prevalence, so that a perfect test has 1."),
    undefined=UNKNOWN,
)
AVOIDED = Field(
    "interventions_avoided",
    Message("Interventions avoided"),
    help=Message(
        "Net interventions avoided for each patient, against treating all, with no more events missed."
    ),
    undefined=UNKNOWN,
)
HIGH_RISK = Field(
    "high_risk", Message("High risk"), "percent", Message("The share of patients at or above the threshold.")
)
WITH_EVENT = Field(
    "high_risk_with_event",
    Message("High risk, with the event"),
    "percent",
    Message("The share of patients who are at or above the threshold and have the event."),
    UNKNOWN,
)
SCALES = {NET_BENEFIT: Scale(), STANDARDIZED: Scale(standardized=True), AVOIDED: Scale(opt_out=True)}


def benefits_of(study: Study) -> tuple[Forecasts, list[Benefit]]:
    found = forecasts(study, shared=True)
    return found, study.each(lambda forecast: Benefit(study, forecast).worked_out(), found.usable)


def decision_curves(study: Study) -> Section:
    found, benefits = benefits_of(study)
    options = study.plan.analyses.dca
    scale = Scale(options.policy == "opt_out", options.standardized)
    title = (STANDARDIZED if scale.standardized else NET_BENEFIT).title
    axis = Message("{figure} of opting out", figure=title) if scale.opt_out else title
    assert isinstance(axis, Message)
    rows = [at_threshold(benefit) for benefit in benefits]
    rows += [
        {**forecast.labels, "threshold": options.threshold, "net_benefit": Dash(OUT_OF_RANGE)}
        for forecast in found.out_of_range
    ]
    notes = apparent(benefits, APPARENT)
    if study.prevalence:
        notes.append(Message("At the stated prevalence of {share:percent}.", share=study.prevalence))
    figures: tuple[Field, ...] = (
        NET_BENEFIT,
        CORRECTED,
        TREAT_ALL,
        STANDARDIZED,
        AVOIDED,
        HIGH_RISK,
        WITH_EVENT,
    )
    if any(benefit.resampled is None for benefit in benefits):
        figures = tuple(replace(field, bare=True) for field in figures if field is not CORRECTED)
    every = (*f.WHO, AT_THRESHOLD, *figures)
    beyond = [
        {**forecast.labels, "threshold": HUNDREDTHS, "net_benefit": Dash(OUT_OF_RANGE)}
        for forecast in found.out_of_range
    ]
    last = AVOIDED if scale.opt_out else replace(STANDARDIZED, bare=True)
    first = (*f.WHO, f.N, AT_THRESHOLD, NET_BENEFIT, CORRECTED, TREAT_ALL, last)
    return Section(
        (meaning(study), *map(_sentence, leading(benefits))),
        tuple(
            benefit_plot("decision_curve", Message("Decision curve"), axis, panel, scale)
            for panel in panels(benefits)
        ),
        (
            Table.of("at_threshold", Message("At your threshold"), first, rows, notes),
            Table.of(
                "net_benefit",
                Message("All thresholds"),
                every,
                [*map(_at_all_thresholds, benefits), *beyond],
                notes,
                listing=True,
            ),
        ),
        (*found.notices, *_notices(study, benefits)),
        (*_methods(study, benefits), *found.methods),
    )


def interventions_avoided(study: Study) -> Section:
    found, benefits = benefits_of(study)
    title, scale = Message("Interventions avoided"), SCALES[AVOIDED]
    axis = Message("Net interventions avoided for each patient")
    return Section(
        tuple(
            Message(
                "At a threshold of {threshold:percent}, {name} avoids a net {avoided} interventions in "
                "every 100 patients, against treating all.",
                threshold=study.plan.analyses.dca.threshold,
                name=benefit.forecast.name,
                avoided=round(100 * benefit.on(scale)[benefit.chosen], 1),
            )
            for benefit in leading(benefits)
        ),
        tuple(benefit_plot("interventions", title, axis, panel, scale) for panel in panels(benefits)),
        (
            Table.of(
                "interventions",
                title,
                (*f.WHO, f.N, AT_THRESHOLD, AVOIDED),
                [*map(at_threshold, benefits)],
                apparent(benefits),
            ),
        ),
        found.notices,
    )


def leading(benefits: list[Benefit]) -> list[Benefit]:
    """Those that sentences speak of."""
    return [
        b for b in benefits if b.piece.part is b.study.headline_part and np.isfinite(b.on(Scale())[b.chosen])
    ]


def apparent(benefits: list[Benefit], note: Message = MODEL_APPARENT) -> list[Message]:
    return [note] * any(benefit.piece.risk_is_apparent for benefit in benefits)


def meaning(study: Study) -> Message:
    threshold = study.plan.analyses.dca.threshold
    return Message(
        "A threshold of {threshold:percent} means accepting up to {count} needless interventions to catch one event.",
        threshold=threshold,
        count=float(f"{(1 - threshold) / threshold:.3g}"),
    )


def at_threshold(benefit: Benefit) -> dict[str, Any]:
    row = {key: _cell_at(cell, benefit.chosen) for key, cell in _at_all_thresholds(benefit).items()}
    row["n"] = len(benefit.piece)
    return (
        dashed(row, benefit.study.not_resampled)
        if benefit.resampled is None and np.isfinite(row["net_benefit"].value)
        else row
    )


def _cell_at(cell: Any, place: int) -> Any:
    return (
        at(cell, place)
        if isinstance(cell, Estimate)
        else cell[place]
        if isinstance(cell, np.ndarray)
        else cell
    )


def _at_all_thresholds(benefit: Benefit) -> Row:
    decisions = benefit.decisions
    return {
        **benefit.forecast.labels,
        "threshold": benefit.thresholds,
        **{field.key: benefit.estimate(scale) for field, scale in SCALES.items()},
        CORRECTED.key: benefit.corrected(Scale()),
        TREAT_ALL.key: decisions.treating_all,
        HIGH_RISK.key: decisions.high_risk,
        WITH_EVENT.key: decisions.high_risk_with_event,
    }


def _sentence(benefit: Benefit) -> Message:
    values = {
        "name": benefit.forecast.name,
        "value": at(benefit.estimate(Scale()), benefit.chosen),
        "everyone": benefit.decisions.treating_all[benefit.chosen],
    }
    if (corrected := benefit.corrected(Scale())) is not None and np.isfinite(corrected[benefit.chosen]):
        return Message(
            "At that threshold, {name} has an apparent net benefit of {value:figure}, or {corrected:figure} corrected "
            "for optimism, against {everyone:figure} for treating all and 0 for treating none.",
            corrected=corrected[benefit.chosen],
            **values,
        )
    return Message(
        "At that threshold, {name} has a net benefit of {value:figure}, against {everyone:figure} for treating all "
        "and 0 for treating none.",
        **values,
    )


def _notices(study: Study, benefits: list[Benefit]) -> Iterator[Notice]:
    if any(len(b.piece) < len(study.slice(b.piece.predictor, b.piece.part)) for b in benefits):
        text = Message("Decision curves use only the patients who have every predictor.")
        yield Notice("shared_rows", text, Severity.NOTE)


def _methods(study: Study, benefits: list[Benefit]) -> Iterator[Method]:
    options = study.plan.analyses.dca
    text = Message(
        "Net benefit was estimated in the patients with every predictor, a risk at or above the threshold being positive."
    )
    yield Method(text, ("vickers2006",))
    if study.plan.timed:
        text = Message(
            "With censoring, it used the Kaplan-Meier or Aalen-Johansen incidence among the positives."
        )
        yield Method(text, ("vickers2008",))
    if study.prevalence:
        yield Method(Message("Net benefit assumes a prevalence of {share:percent}.", share=study.prevalence))
    for name in dict.fromkeys(benefit.piece.predictor.name for benefit in benefits if benefit.harm):
        yield Method(
            Message("A test harm of {harm} was subtracted for {name}.", harm=options.harm[name], name=name)
        )
    if study.resamples:
        yield Method(
            Message("Intervals for net benefit are bootstrap percentiles, with the risks held fixed.")
        )
        yield from [STAND_INS] * (not study.plan.timed)
        yield from optimism_methods(study) if apparent(benefits) else study.resampling_method
