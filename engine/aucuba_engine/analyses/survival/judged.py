"""One slice at one horizon, by the chosen estimator: what every time-to-event view is built from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from aucuba_engine.analyses.direction import below_half
from aucuba_engine.analyses.survival.horizons import (
    chosen_horizons,
    follow_up,
    out_of_range,
    risk_out_of_range,
)
from aucuba_engine.report.message import Message, Text
from aucuba_engine.report.notice import Fix, Notice, Refusal
from aucuba_engine.report.report import Method
from aucuba_engine.stats import delong, timed_curve
from aucuba_engine.stats.arrays import Floats
from aucuba_engine.stats.censoring import COMPETING, FollowUp
from aucuba_engine.stats.contrasts import Difference, compare
from aucuba_engine.stats.curve import Ranking, RocCurve
from aucuba_engine.stats.cutoffs import TIE
from aucuba_engine.stats.intervals import Estimate
from aucuba_engine.stats.resampling import standard_deviation
from aucuba_engine.study.parts import Horizon, at_horizon
from aucuba_engine.study.slice import Slice
from aucuba_engine.study.study import Study

OPTIONS = ("analyses", "survival_roc")
USE_IPCW = Fix(Message("Use the IPCW estimator"), (*OPTIONS, "estimator"), "ipcw")
# Heagerty's estimators work through every cutoff at every step of time, and are kept for every resample.
MOST_WORK, MOST_KEPT = 2_000_000_000, 10_000_000
IPCW_METHOD = Method(
    Message(
        "Time-dependent AUCs (cumulative cases, dynamic controls) were weighted by the inverse probability of "
        "censoring, with influence-function standard errors."
    ),
    ("blanche2013",),
)


@dataclass(frozen=True, eq=False)
class Judged:
    """Its figures exist only if it is `usable`. Equal ones are one object."""

    piece: Slice
    horizon: Horizon
    follow_up: FollowUp
    # Each row's IPCW weight as a case and as a control.
    weights: tuple[Floats, Floats]
    estimator: str
    span: float
    out_of_range: Notice | None

    @property
    def usable(self) -> bool:
        return self.out_of_range is None

    @property
    def labels(self) -> dict[str, Any]:
        return {**self.piece.labels, "horizon": self.horizon.cell}

    @property
    def name(self) -> Text:
        return at_horizon(self.piece.name, self.horizon)

    @cached_property
    def score(self) -> Floats:
        return self.piece.risk(self.horizon.time) if self.piece.predictor.is_model else self.piece.score

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.score) if self.piece.predictor.is_model else self.piece.ranking

    @property
    def curve(self) -> RocCurve:
        # Made afresh, so that the arrays that a curve derives aren't kept for every marker and horizon.
        return RocCurve(self.ranking.cutoffs, *self._counts)

    @cached_property
    def auc(self) -> float:
        return float(self.curve.auc)

    @cached_property
    def unsmoothed_auc(self) -> float:
        return float(self.ranking.curve(*self.weights).auc)

    @cached_property
    def influence(self) -> Floats:
        time = self.horizon.time
        return timed_curve.ipcw_influence(self.follow_up, time, self.ranking, self.curve, *self.weights)

    @cached_property
    def is_monotone(self) -> bool:
        return self.estimator != "km" or all(np.diff(c).min(initial=0) > -TIE * c[-1] for c in self._counts)

    def release(self) -> None:
        """Frees the influence values, once the errors that come from them are kept."""
        vars(self).pop("influence", None)

    def heagerty_curves(self, weights: Floats) -> RocCurve:
        given = (self.follow_up, self.horizon.time, self.ranking, weights)
        if self.estimator == "km":
            return timed_curve.kaplan_meier_curve(*given)
        return timed_curve.nearest_neighbour_curve(*given, self.span)

    @cached_property
    def _counts(self) -> tuple[Floats, Floats]:
        if self.estimator == "ipcw":
            curve = self.ranking.curve(*self.weights)
            return curve.tp, curve.fp
        curve = self.heagerty_curves(np.ones((1, len(self.piece))))
        return curve.tp[0], curve.fp[0]


def judged(study: Study, piece: Slice, horizon: Horizon) -> Judged:
    options = study.plan.analyses.survival_roc

    def work() -> Judged:
        check = risk_out_of_range if piece.predictor.is_model else out_of_range
        known, notice = follow_up(study, piece), check(study, piece, horizon)
        weights = study.keep((known, horizon, "ipcw"), lambda: known.ipcw(horizon.time))
        span = options.span or timed_curve.default_span(len(piece))
        at = Judged(piece, horizon, known, weights, options.estimator, span, notice)
        if at.usable and at.estimator != "ipcw":
            cutoffs, steps = len(at.ranking.cutoffs), known.merged(horizon.time)[1]
            if cutoffs * steps > MOST_WORK or cutoffs * study.resamples > MOST_KEPT:
                raise Refusal(Message("There are too many patients for this estimator."), USE_IPCW)
        return at

    return study.keep((piece, horizon, options.estimator, options.span), work)


def every_judged(study: Study) -> list[Judged]:
    horizons = chosen_horizons(study)
    return [judged(study, piece, horizon) for piece in study.slices() for horizon in horizons]


def bootstrapped(study: Study, at: Judged) -> RocCurve | None:
    """The curve in every resample, for the estimators whose intervals come from the bootstrap."""

    def work() -> RocCurve:
        curves = [at.heagerty_curves(weights) for weights in study.bootstrap(at.piece)]
        tp, fp = np.concatenate([(curve.tp, curve.fp) for curve in curves], axis=1)
        return RocCurve(at.ranking.cutoffs, tp, fp)

    return study.resampled((at, "curves"), work)


def standard_error(study: Study, at: Judged, less: Judged | None = None) -> float | None:
    """Of the AUC, or of its difference from another's on the same rows. None until there are resamples."""
    # With one case or one control, the error that comes from sampling them can't be seen.
    if study.keep((at, "only one"), lambda: any(np.count_nonzero(w) == 1 for w in at.weights)):
        return np.nan
    if at.estimator == "ipcw":
        return study.keep(
            (at, less, "se"), lambda: float(np.linalg.norm(at.influence - (less.influence if less else 0)))
        )

    def aucs(of: Judged) -> Any:
        curves = bootstrapped(study, of)
        return curves and study.keep((of, "aucs"), lambda: RocCurve(curves.cutoffs, curves.tp, curves.fp).auc)

    own, other = aucs(at), aucs(less) if less else 0
    return None if own is None or other is None else float(standard_deviation(own - other))


def auc_test(study: Study, at: Judged) -> delong.AucTest:
    se = standard_error(study, at)

    def test(auc: float) -> delong.AucTest:
        known = se if se is not None and 0 < auc < 1 else np.nan
        return delong.against_chance(auc, known, study.plan.analyses.roc.interval)

    own = test(at.auc)
    if at.estimator != "nne":
        return own
    unsmoothed = test(at.unsmoothed_auc)
    return delong.AucTest(widened(own.auc, unsmoothed.auc), own.se, np.fmax(own.p, unsmoothed.p))


def difference_test(study: Study, first: Judged, second: Judged) -> Difference | None:
    """On the same rows. None until there are resamples, if it needs them."""
    if (se := standard_error(study, first, second)) is None:
        return None
    own = compare(first.auc - second.auc, se)
    if first.estimator != "nne":
        return own
    unsmoothed = compare(first.unsmoothed_auc - second.unsmoothed_auc, se)
    weaker = min(own, unsmoothed, key=lambda test: abs(test.z))
    z, p = (0.0, 1.0) if own.z * unsmoothed.z < 0 else weaker[1:]
    return Difference(widened(own.difference, unsmoothed.difference), z, p)


def widened(smoothed: Estimate, unsmoothed: Estimate) -> Estimate:
    """Nearest-neighbour smoothing is biased, which no bootstrap sees: so hold the IPCW figure's interval too."""
    if np.isnan(smoothed.low):
        return smoothed
    return Estimate(
        smoothed.value, np.fmin(smoothed.low, unsmoothed.low), np.fmax(smoothed.high, unsmoothed.high)
    )


def has_competing(study: Study) -> bool:
    return study.keep("competing", lambda: bool((study.cohort.status == COMPETING).any()))


def curve_notices(every: list[Judged]) -> Iterator[Notice]:
    # One notice for a horizon says enough; the tables show a dash wherever it applies.
    yield from {at.horizon: at.out_of_range for at in reversed(every) if at.out_of_range}.values()
    usable = [at for at in every if at.usable]
    low = dict.fromkeys(at.piece for at in usable if at.piece.part.subgroup is None and at.auc < 0.5)
    yield from map(below_half, low)
    if not all(at.is_monotone for at in usable):
        text = Message("By the Kaplan-Meier estimator, a curve here turns back on itself, and can pass 100%.")
        yield Notice("curve_not_monotone", text, fixes=(USE_IPCW,))


def estimator_methods(study: Study) -> Iterator[Method]:
    options = study.plan.analyses.survival_roc
    if options.estimator == "ipcw":
        yield IPCW_METHOD
    else:
        text = (
            Message("Time-dependent ROC curves used the Kaplan-Meier estimator, with bootstrap intervals.")
            if options.estimator == "km"
            else Message(
                "Time-dependent ROC curves used the nearest-neighbour estimator with span {span}, and bootstrap "
                "intervals widened to allow for the smoothing.",
                span=options.span or "0.25 × n^−0.2",
            )
        )
        yield Method(text, ("heagerty2000",))
    if has_competing(study):
        yield Method(Message("Patients with a competing event by the horizon counted as controls."))
