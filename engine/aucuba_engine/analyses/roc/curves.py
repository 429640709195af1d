"""The ROC tab's first view: curves, AUCs and the Youden cutoff."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from aucuba_engine.analyses import fields as f
from aucuba_engine.analyses.cutoffs import choosing
from aucuba_engine.analyses.cutoffs.choosing import YOUDEN_CRITERION
from aucuba_engine.analyses.cutoffs.wording import AT_YOUDEN, BESIDE_AUC
from aucuba_engine.analyses.direction import direction_notices
from aucuba_engine.analyses.grading import graded
from aucuba_engine.analyses.optimism import APPARENT, auc_optimism, corrected, optimism_methods
from aucuba_engine.analyses.panels import cutoff_points, headline, named, roc_line, roc_plot, sharing_plots
from aucuba_engine.analyses.roc.comparisons import comparisons
from aucuba_engine.report.message import Message, Text
from aucuba_engine.report.notice import Notice
from aucuba_engine.report.plot import Band, Mark
from aucuba_engine.report.report import Method, Section
from aucuba_engine.report.table import Dash, Field, Row, Table
from aucuba_engine.stats import delong, summaries
from aucuba_engine.stats.intervals import Estimate, percentile, wilson
from aucuba_engine.study.slice import Slice
from aucuba_engine.study.study import MOST_COMPARED, Study

BAND_RATES = np.linspace(0, 1, 101)
ONE_OUTCOME = Message("This needs values from patients both with and without the event.")
SHARES = tuple(replace(field, bare=True) for field in f.SHARES)
AGAINST_CHANCE = (
    f.AUC,
    replace(f.SE, undefined=f.AUC.undefined),
    Field("p", Message("p against 0.5"), "p", f.P.help, f.AUC.undefined),
)
FITTED_HERE = Message("A model fitted to these patients beats chance on them by construction.")


def roc_curves(study: Study) -> Section:
    slices = study.slices()
    rows = [row for piece in study.every_slice() for row in _rows(study, piece)]
    tests = [{**piece.labels, **piece.counts, **_test_cells(study, piece)} for piece in study.every_slice()]
    compared = comparisons(study)
    fields = (*f.WHO, f.N, f.EVENTS, f.AUC, f.AUC_CORRECTED, f.RULE, f.CUTOFF, *SHARES)
    return Section(
        (
            *(
                graded(piece.name, auc_test(study, piece).auc, piece.is_apparent, _corrected(study, piece))
                for piece in headline(slices)
            ),
            *compared.summary,
        ),
        tuple(
            roc_plot(
                *named("roc", Message("ROC curves"), *details), [m for p in panel for m in _marks(study, p)]
            )
            for details, panel in sharing_plots(slices).items()
        ),
        (
            Table.of("auc", Message("AUC and cutoff"), fields, rows, [AT_YOUDEN, APPARENT]),
            *compared.tables,
            Table.of(
                "against_chance",
                Message("AUC against chance"),
                (*f.WHO, f.N, f.EVENTS, *AGAINST_CHANCE),
                tests,
            ),
        ),
        (*direction_notices(slices), *_notices(study, slices), *compared.notices),
        (*_methods(study), *compared.methods),
    )


def auc_test(study: Study, piece: Slice) -> delong.AucTest:
    se = study.keep((piece, "se"), lambda: delong.standard_error(piece.curve))
    return delong.against_chance(piece.curve.auc, se, study.plan.analyses.roc.interval)


def _test_cells(study: Study, piece: Slice) -> dict[str, Any]:
    if not piece.usable:
        return {"auc": Dash(ONE_OUTCOME), "se": Dash(ONE_OUTCOME)}
    cells = auc_test(study, piece)._asdict()
    return {**cells, "p": Dash(FITTED_HERE)} if piece.is_apparent else cells


def _rows(study: Study, piece: Slice) -> list[Row]:
    row = {**piece.labels, **piece.counts, "auc": _test_cells(study, piece)["auc"]}
    if not piece.usable or piece.predictor.index >= MOST_COMPARED:
        return [row]
    row["auc_corrected"] = _corrected(study, piece)
    cuts = choosing.optimal(study, piece, YOUDEN_CRITERION)
    return [{**row, **choosing.main_cells(study, cut)} for cut in cuts] or [
        {**row, **choosing.unreached_cells(study, piece)}
    ]


def _corrected(study: Study, piece: Slice) -> Any:
    return corrected(study, piece.curve.auc, auc_optimism(study, piece)) if piece.is_apparent else None


def _marks(study: Study, piece: Slice) -> Iterator[Mark]:
    curve, sign = piece.curve, piece.predictor.sign
    series = piece.series(Message("AUC {auc:figure}", auc=curve.auc))
    if study.plan.analyses.roc.band and (
        found := study.resampled((piece, "band"), lambda: band(study, piece))
    ):
        yield Band(series, BAND_RATES, found.low, found.high)
    yield study.keep((piece, "roc_line"), lambda: roc_line(series, *curve.path(), sign * curve.cutoffs))
    youden, chosen = choosing.optimal(study, piece, YOUDEN_CRITERION), choosing.leading(study, piece)
    shares = partial(choosing.counts_at, study, piece)
    yield from cutoff_points(
        series, sign, [cut.cutoff for cut in youden], chosen.cutoff if chosen else None, shares
    )


def band(study: Study, piece: Slice) -> Estimate:
    curves = (piece.ranking.curve(w * piece.event, w * ~piece.event) for w in study.bootstrap(piece))
    heights = np.concatenate([summaries.sensitivity_along(curve, BAND_RATES) for curve in curves])
    line, low, high = percentile(summaries.sensitivity_along(piece.curve, BAND_RATES)[0], heights)
    # Where every case is found, so is every case in each resample, and percentiles alone would claim certainty.
    share = wilson(line * piece.events, piece.events)
    return Estimate(line, np.fmin(low, share.low), np.fmax(high, share.high))


def _notices(study: Study, slices: list[Slice]) -> Iterator[Notice]:
    if perfect := [piece.name for piece in slices if piece.curve.auc in (0, 1)]:
        text = Message(
            "The groups don't overlap at all on {names}, so there is no interval. Check that the outcome "
            "wasn't defined by it.",
            names=perfect,
        )
        yield Notice("perfect_separation", text)
    yield from small_group_notices(
        [piece.name for piece in slices if min(piece.events, len(piece) - piece.events) < 10]
    )


def small_group_notices(names: Sequence[Text]) -> Iterator[Notice]:
    if names:
        text = Message(
            "With under 10 patients in a group, intervals and p values are rough: {names}.", names=list(names)
        )
        yield Notice("small_group", text)


def _methods(study: Study) -> Iterator[Method]:
    options = study.plan.analyses.roc
    yield Method(
        Message("The AUC has DeLong's variance, with its interval made on the logit scale.")
        if options.interval == "logit"
        else Message("The AUC has DeLong's variance and a Wald interval."),
        ("delong1988",),
    )
    yield BESIDE_AUC
    yield from optimism_methods(study)
    if study.resamples and options.band:
        yield Method(
            Message("Bands are pointwise bootstrap percentile intervals, never narrower than Wilson's.")
        )
