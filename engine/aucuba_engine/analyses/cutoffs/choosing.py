"""Cutoffs chosen in the development rows, and their figures wherever they are applied."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from aucuba_engine.analyses.cutoffs.wording import TYPED, by_precedence
from aucuba_engine.analyses.optimism import corrected, resampled_curves
from aucuba_engine.report.message import Message
from aucuba_engine.report.table import Dash
from aucuba_engine.stats.accuracy import TwoByTwo
from aucuba_engine.stats.arrays import Floats
from aucuba_engine.stats.curve import RocCurve
from aucuba_engine.stats.cutoffs import Contenders, Criterion, Rechosen, rechoose
from aucuba_engine.stats.resampling import mean_of_estimable
from aucuba_engine.study.slice import Slice
from aucuba_engine.study.study import Study

YOUDEN_CRITERION = Criterion("youden")
UNREACHED = Message("No cutoff reaches this target.")
UNDEVELOPED = Message("Choosing a cutoff needs development patients both with and without the event.")


class Applied(NamedTuple):
    """A cutoff on the score, and what it does in `piece`. Only one that was searched for has a `criterion`."""

    piece: Slice
    method: str
    cutoff: float
    counts: TwoByTwo
    criterion: Criterion | None


def criterion_for(study: Study, method: str) -> Criterion:
    options = study.plan.analyses.cutoffs
    if method == "cost":
        return Criterion(method, options.cost_ratio, study.prevalence)
    if method in ("min_sensitivity", "min_specificity"):
        return Criterion(method, getattr(options, method))
    return Criterion(method)


def optimal(study: Study, piece: Slice, criterion: Criterion) -> list[Applied]:
    """Every tied optimum, the most specific first."""
    source = study.development_of(piece)
    if not source.usable:
        return []
    cutoffs = study.keep((source, criterion), lambda: source.curve.cutoffs[criterion.on(source.curve)])
    return [applied(study, piece, criterion.method, cutoff, criterion) for cutoff in cutoffs]


def applied(
    study: Study, piece: Slice, method: str, cutoff: float, criterion: Criterion | None = None
) -> Applied:
    return Applied(piece, method, cutoff, counts_at(study, piece, cutoff), criterion)


def by_method(study: Study, piece: Slice, method: str) -> list[Applied]:
    options, predictor = study.plan.analyses.cutoffs, piece.predictor
    if method not in TYPED:
        return optimal(study, piece, criterion_for(study, method))
    value = (options.fixed if method == "fixed" else options.dragged).get(predictor.name)
    if value is None:
        return []
    cutoff = predictor.sign * value
    if method == "dragged" and (source := study.development(predictor)).usable:
        cutoff = observed_cutoff(source.ranking.cutoffs, cutoff)
    elif predictor.level_names:
        cutoff = float(np.ceil(cutoff))
    return [applied(study, piece, method, cutoff)]


def leading(study: Study, piece: Slice) -> Applied | None:
    """The cutoff that stands for a predictor."""
    methods = by_precedence(study.plan.analyses.cutoffs)
    return next((found for method in methods for found in by_method(study, piece, method)), None)


def observed_cutoff(cutoffs: Floats, anywhere: float) -> float:
    """The lowest of the descending `cutoffs` that is at or above `anywhere`, or else the highest."""
    return float(cutoffs[max(len(cutoffs) - 1 - int(np.searchsorted(cutoffs[::-1], anywhere)), 0)])


def counts_at(study: Study, piece: Slice, cutoff: Any) -> TwoByTwo:
    tp, fp = (np.int64(count) for count in piece.curve.counts_at(cutoff))
    return TwoByTwo(tp, fp, piece.events - tp, len(piece) - piece.events - fp, study.prevalence)


def rechosen(study: Study, piece: Slice, criterion: Criterion) -> Rechosen | None:
    def work() -> Rechosen:
        batches = [rechoose(criterion, *curves) for curves in _contending(study, piece)]
        return Rechosen(*np.concatenate([np.full((3, 1), np.nan), *batches], axis=1))

    return study.resampled((piece, criterion, "rechosen"), work)


def _contending(study: Study, piece: Slice) -> Iterable[tuple[RocCurve, RocCurve]]:
    if piece.is_apparent:
        return resampled_curves(study, piece)
    contenders = Contenders(piece.ranking, piece.event)
    original = contenders.curve(np.ones(len(piece)))
    return ((contenders.curve(weights), original) for weights in study.bootstrap(piece))


def rule_cells(study: Study, cut: Applied) -> dict[str, Any]:
    predictor = cut.piece.predictor
    return study.keep((predictor, "rule", cut.cutoff), lambda: predictor.rule(cut.cutoff))


def main_cells(study: Study, cut: Applied) -> dict[str, Any]:
    """The rule, its sensitivity and specificity, and where it was searched for their corrected figures."""
    sensitivity, specificity = cut.counts.sensitivity, cut.counts.specificity
    cells = {**rule_cells(study, cut), "sensitivity": sensitivity, "specificity": specificity}
    if cut.criterion and not cut.piece.part.validates:
        again = rechosen(study, cut.piece, cut.criterion)
        optimism = [None, None] if again is None else [mean_of_estimable(gaps) for gaps in again[1:]]
        cells["sensitivity_corrected"] = corrected(study, sensitivity.value, optimism[0])
        cells["specificity_corrected"] = corrected(study, specificity.value, optimism[1])
    return cells


def unreached_cells(study: Study, piece: Slice) -> dict[str, Any]:
    reason = UNREACHED if study.development_of(piece).usable else UNDEVELOPED
    return dict.fromkeys(("cutoff", "sensitivity", "specificity"), Dash(reason))
