"""Cutoffs chosen in the development rows, and their time-dependent figures wherever they are applied."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from aucuba_engine.analyses.cutoffs.choosing import observed_cutoff
from aucuba_engine.analyses.cutoffs.wording import TYPED, by_precedence
from aucuba_engine.analyses.optimism import corrected
from aucuba_engine.analyses.survival.horizons import follow_up
from aucuba_engine.analyses.survival.judged import Judged, bootstrapped, judged, widened
from aucuba_engine.report.message import Message, Text
from aucuba_engine.report.table import dashed
from aucuba_engine.stats import logrank, timed_curve
from aucuba_engine.stats.arrays import Bools, Floats
from aucuba_engine.stats.curve import Ranking, Rankings, RocCurve
from aucuba_engine.stats.cutoffs import Contenders, Criterion, rechoose
from aucuba_engine.stats.resampling import mean_of_estimable
from aucuba_engine.study.parts import Horizon
from aucuba_engine.study.slice import Slice
from aucuba_engine.study.study import Study


class Cut(NamedTuple):
    """A cutoff on the score. It has a horizon only if it depends on one."""

    piece: Slice
    method: str
    cutoff: float
    horizon: Horizon | None

    @property
    def name(self) -> Text:
        if self.horizon is None:
            return self.piece.name
        return Message("{name}, cutoff chosen at {horizon}", name=self.piece.name, horizon=self.horizon.text)


class Optimism(NamedTuple):
    auc: float
    sensitivity: float
    specificity: float


@dataclass(frozen=True, kw_only=True)
class _Searched(Criterion):
    """Optima that were found by other means than the curve."""

    found: Bools

    def on(self, curve: RocCurve) -> Bools:
        return self.found


def needs_horizon(piece: Slice, method: str) -> bool:
    return piece.predictor.is_model or method not in ("logrank", *TYPED)


def scored(study: Study, piece: Slice, horizon: Horizon | None) -> Slice | Judged:
    """Whichever holds the `score` and `ranking` that cutoffs at `horizon` are on."""
    return judged(study, piece, horizon) if horizon and piece.predictor.is_model else piece


def splits(study: Study, piece: Slice, ranking: Ranking) -> logrank.Splits:
    return study.keep((ranking, "splits"), lambda: logrank.splits(follow_up(study, piece), ranking))


def by_method(study: Study, piece: Slice, method: str, horizon: Horizon | None) -> list[Cut]:
    """Every tied optimum, the most specific first."""
    if not needs_horizon(piece, method):
        horizon = None
    elif horizon is None:
        return []
    source, options = study.development_of(piece), study.plan.analyses.survival_roc
    at = judged(study, source, horizon) if horizon and source.usable else None
    if piece.predictor.is_model and horizon and not judged(study, piece, horizon).usable:
        return []
    can_search = source.usable and (at is None or at.usable)
    if method in TYPED:
        value = (options.fixed if method == "fixed" else options.dragged).get(piece.predictor.name)
        cutoffs: Any = [] if value is None else [piece.predictor.sign * value]
        if method == "dragged" and can_search:
            cutoffs = [observed_cutoff(scored(study, source, horizon).ranking.cutoffs, c) for c in cutoffs]
    elif not can_search:
        cutoffs = []
    elif at and method != "logrank":
        criterion = _criterion(study, method)
        cutoffs = study.keep((at, criterion), lambda: at.ranking.cutoffs[criterion.on(at.curve)])
    else:
        ranking = scored(study, source, horizon).ranking
        cutoffs = study.keep(
            (ranking, method), lambda: ranking.cutoffs[splits(study, source, ranking).optima]
        )
    return [Cut(piece, method, float(cutoff), horizon) for cutoff in cutoffs]


def leading(study: Study, piece: Slice, horizon: Horizon | None) -> Cut | None:
    """The cutoff that stands for a predictor."""
    methods = by_precedence(study.plan.analyses.survival_roc)
    return next((cut for method in methods for cut in by_method(study, piece, method, horizon)), None)


def rule_cells(study: Study, cut: Cut) -> dict[str, Any]:
    predictor, time = cut.piece.predictor, cut.horizon.time if cut.horizon else None
    return study.keep((predictor, "rule", cut.cutoff, time), lambda: predictor.rule(cut.cutoff, time))


def shares(study: Study, at: Judged, cutoff: float) -> timed_curve.Shares:
    weighted = study.keep(
        (at, "shares", cutoff), lambda: timed_curve.ipcw_shares(at.score >= cutoff, *at.weights)
    )
    if at.estimator == "ipcw":
        return weighted
    own = timed_curve.resampled_shares(at.curve, bootstrapped(study, at), cutoff)
    return own if at.estimator == "km" else timed_curve.Shares(*map(widened, own, weighted))


def figures(study: Study, at: Judged, cut: Cut) -> dict[str, Any]:
    """The rule, its accuracy at the horizon, and where it was searched for its corrected figures."""
    found = shares(study, at, cut.cutoff)
    cells = {**rule_cells(study, cut), **found._asdict()}
    if cut.method not in TYPED and not at.piece.part.validates:
        gaps = optimism(study, at, cut.method)
        for key in ("sensitivity", "specificity"):
            cells[f"{key}_corrected"] = corrected(study, cells[key].value, gaps and getattr(gaps, key))
    return awaiting(study, at, cells)


def awaiting(study: Study, at: Judged, cells: dict[str, Any]) -> dict[str, Any]:
    """`cells`, saying why intervals are missing if they need resamples that aren't there."""
    return cells if at.estimator == "ipcw" or bootstrapped(study, at) else dashed(cells, study.not_resampled)


def optimism(study: Study, at: Judged, method: str) -> Optimism | None:
    criterion = _criterion(study, method)

    def work() -> Optimism:
        gaps = [np.full((3, 1), np.nan)]
        for weights, ranking, resampled, original in _resamples(study, at, method != "logrank"):
            again = criterion
            if method == "logrank":
                again = _Searched(method, found=logrank.splits(at.follow_up, ranking, weights).optima)
            _, *shares = rechoose(again, resampled, original)
            auc = resampled.auc - original.auc if at.piece.is_apparent else np.zeros(len(weights))
            gaps.append(np.array([auc, *shares]))
        return Optimism(*mean_of_estimable(np.concatenate(gaps, axis=1).T))

    return study.resampled((at, criterion, "optimism"), work)


def _criterion(study: Study, method: str) -> Criterion:
    return Criterion(method, study.plan.analyses.survival_roc.cost_ratio if method == "cost" else 0.0)


def _resamples(
    study: Study, at: Judged, by_curve: bool
) -> Iterator[tuple[Floats, Ranking | Rankings, RocCurve, RocCurve]]:
    """Batches of weights, with the scores' order, the resamples' curves and the same scores' in the data.

    For a choice `by_curve`, they may lack cutoffs that can't be best.
    """
    time, known, original, done = at.horizon.time, at.follow_up, at.curve, 0
    if at.piece.is_apparent:
        # Always by IPCW: for a refitted model, the other estimators would take minutes.
        for weights, risks, _ in study.refits(at.piece, time):
            rankings = Rankings(risks)
            yield weights, rankings, rankings.curve(*known.ipcw(time, weights)), rankings.curve(*at.weights)
    elif at.estimator != "ipcw" and (kept := bootstrapped(study, at)):
        for weights in study.bootstrap(at.piece):
            batch, done = slice(done, done + len(weights)), done + len(weights)
            yield weights, at.ranking, RocCurve(kept.cutoffs, kept.tp[batch], kept.fp[batch]), original
    else:
        contenders = Contenders(at.ranking, known.cases(time), every=not by_curve)
        original = contenders.curve(known.reweighted(time))
        for weights in study.bootstrap(at.piece):
            yield weights, at.ranking, contenders.curve(known.reweighted(time, weights)), original
