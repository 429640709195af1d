"""The area under part of the curve."""

from typing import Any

import numpy as np

from aucuba_engine.analyses import fields as f
from aucuba_engine.analyses.optimism import apparent_note
from aucuba_engine.analyses.pairing import NESTED, nested_test, with_holm
from aucuba_engine.analyses.panels import findings, named, roc_line, roc_plot, sharing_plots
from aucuba_engine.plan import PartialArea
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Fix, NotReady
from aucuba_engine.report.plot import Band, Mark, Series
from aucuba_engine.report.report import Method, Section
from aucuba_engine.report.table import Field, Shown, Table, dashed
from aucuba_engine.stats.arrays import Floats
from aucuba_engine.stats.contrasts import compare
from aucuba_engine.stats.intervals import Estimate, percentile
from aucuba_engine.stats.resampling import standard_deviation
from aucuba_engine.stats.summaries import partial_area, standardized_area
from aucuba_engine.study.slice import Slice
from aucuba_engine.study.study import Study

RAW = Field(
    "partial_auc", Message("Partial AUC"), help=Message("The area under the curve within the chosen range.")
)
STANDARDIZED = Field(
    "partial_auc_standardized",
    Message("Standardised partial AUC"),
    help=Message("The partial AUC on McClish's scale, where 0.5 is chance and 1 is perfect."),
)


def partial_areas(study: Study) -> Section:
    span = study.plan.analyses.roc.partial
    if span is None:
        fix = Fix(Message("Add a partial AUC"), ("analyses", "roc", "partial"), PartialArea())
        raise NotReady(Message("Pick the range of specificity or sensitivity that matters."), fix)
    slices, pairs = study.slices(), study.pairs()
    areas = {piece: _estimate(study, piece, span) for piece in slices}
    scaled = {
        piece: Estimate(*standardized_area(np.array(area), span.low, span.high))
        for piece, area in areas.items()
    }
    rows = [
        _explained(
            study,
            piece,
            span,
            {**piece.labels, **piece.counts, RAW.key: areas[piece], STANDARDIZED.key: scaled[piece]},
        )
        for piece in slices
    ]
    focus = (f.SPECIFICITY if span.focus == "specificity" else f.SENSITIVITY).title
    where = Message("{focus} {low:percent} to {high:percent}", focus=focus, low=span.low, high=span.high)
    notes = [where, *apparent_note(slices)]
    tables = [
        Table.of("partial", Message("Partial AUC"), (*f.WHO, f.N, f.EVENTS, RAW, STANDARDIZED), rows, notes)
    ]
    if pairs:
        tests = with_holm(pairs, [_compared(study, *pair, span) for pair in pairs])
        fields = (*f.PAIR, f.METHOD, f.N, f.DIFFERENCE, f.Z, f.P, f.P_HOLM)
        tables.append(Table.of("partial_pairs", Message("Partial AUCs compared"), fields, tests, notes))
    method = Message(
        "Partial AUCs ({where}) are given raw and standardised, with bootstrap intervals and paired tests.",
        where=where,
    )
    return Section(
        findings(
            slices,
            lambda piece: Message(
                "The standardised partial AUC of {name} is {area:figure}.",
                name=piece.name,
                area=scaled[piece],
            ),
        ),
        tuple(
            roc_plot(
                *named("partial", Message("Partial AUC"), *details), [_shade(span, where), *map(_line, panel)]
            )
            for details, panel in sharing_plots(slices).items()
        ),
        tuple(tables),
        methods=(Method(method, ("mcclish1989",)), *study.resampling_method),
    )


def _area(piece: Slice, span: PartialArea) -> float:
    return partial_area(piece.curve, span.focus, span.low, span.high)


def _resampled(study: Study, piece: Slice, span: PartialArea) -> Floats | None:
    def work() -> Floats:
        curves = (piece.ranking.curve(w * piece.event, w * ~piece.event) for w in study.bootstrap(piece))
        return np.concatenate([partial_area(curve, span.focus, span.low, span.high) for curve in curves])

    return study.resampled((piece, span), work)


def _estimate(study: Study, piece: Slice, span: PartialArea) -> Estimate:
    areas = _resampled(study, piece, span)
    return Estimate(_area(piece, span)) if areas is None else percentile(_area(piece, span), areas)


def _explained(study: Study, piece: Slice, span: PartialArea, row: dict[str, Any]) -> dict[str, Any]:
    return dashed(row, study.not_resampled) if _resampled(study, piece, span) is None else row


def _compared(study: Study, first: Slice, second: Slice, span: PartialArea) -> dict[str, Any]:
    labels = {
        **first.labels,
        "other": second.predictor.name,
        "method": Shown("partial", RAW.title),
        "n": len(first),
    }
    difference = _area(first, span) - _area(second, span)
    if nested_test(study, first, second):
        return dashed({**labels, **compare(difference, np.nan)._asdict()}, NESTED)
    ours, theirs = _resampled(study, first, span), _resampled(study, second, span)
    se = np.nan if ours is None or theirs is None else float(standard_deviation(ours - theirs))
    return _explained(study, first, span, {**labels, **compare(difference, se)._asdict()})


def _line(piece: Slice) -> Mark:
    return roc_line(piece.series(), *piece.curve.path(), piece.predictor.sign * piece.curve.cutoffs)


def _shade(span: PartialArea, name: Message) -> Band:
    if span.focus == "specificity":
        return Band(Series(name), 1 - np.array([span.high, span.low]), np.zeros(2), np.ones(2))
    return Band(Series(name), np.array([0.0, 1.0]), np.full(2, span.low), np.full(2, span.high))
