"""One forecast's net benefit at every threshold, with its uncertainty and its optimism."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aucuba_engine.analyses.risks import Forecast, in_population
from aucuba_engine.analyses.survival.horizons import follow_up
from aucuba_engine.stats import net_benefit
from aucuba_engine.stats.arrays import Floats, Ints
from aucuba_engine.stats.intervals import Estimate, percentile
from aucuba_engine.stats.net_benefit import HUNDREDTHS, Decisions, thresholds_met
from aucuba_engine.stats.resampling import StandIns, mean_of_estimable
from aucuba_engine.study.study import Study


class Scale(NamedTuple):
    opt_out: bool = False
    standardized: bool = False


class Benefit:
    def __init__(self, study: Study, forecast: Forecast) -> None:
        options = study.plan.analyses.dca
        self.study, self.forecast, self.piece = study, forecast, forecast.piece
        self.thresholds: Floats = np.union1d(HUNDREDTHS, options.threshold)
        self.chosen = int(np.searchsorted(self.thresholds, options.threshold))
        self.harm = options.harm.get(self.piece.predictor.name, 0)
        self._prevalence = None if self.piece.part.subgroup else study.prevalence
        everyone = self.piece
        if self.piece.part.subgroup:
            # On the rows that all curves share, so that they have one treat-all line.
            everyone = next(p for p in study.slices(shared=True) if p.part.sample == self.piece.part.sample)
        self._own = in_population(study, self.piece, everyone)
        self._key = forecast, self.thresholds.tobytes(), np.any(self._own != 1) and everyone.event_share
        self.decisions = study.keep(
            (self._key, "decisions"), lambda: self._decide(self._met(), np.ones(len(self.piece)), exact=True)
        )

    def worked_out(self) -> "Benefit":
        """With its resampling done and kept."""
        self.corrected(Scale())
        self.estimate(Scale())
        return self

    def on(self, scale: Scale, decisions: Decisions | None = None) -> Floats:
        decisions = decisions or self.decisions
        return decisions.scaled(decisions.net_benefit(self.harm), **scale._asdict())

    def estimate(self, scale: Scale) -> Estimate:
        resampled = self.resampled
        return with_interval(self.on(scale), self.on(scale, resampled) if resampled else None)

    def corrected(self, scale: Scale) -> Floats | None:
        """NaN while resampling is awaited, and None where nothing was fitted on these rows."""
        if not self.piece.risk_is_apparent:
            return None
        optimism = self.study.resampled((self._key, "optimism"), self._optimism)
        value = self.decisions.net_benefit(self.harm) - (np.nan if optimism is None else optimism)
        return self.decisions.scaled(value, **scale._asdict())

    @property
    def resampled(self) -> Decisions | None:
        """With the risks held fixed: how these very predictions would do in other samples."""
        return self.study.resampled(
            (self._key, "resampled"), lambda: net_benefit.joined([*self._resamples()])
        )

    def _resamples(self) -> Iterator[Decisions]:
        study, piece, met = self.study, self.piece, self._met()
        drawn = study.bootstrap(piece)
        if self.forecast.horizon:
            coarse = self._decide(met, np.ones(len(piece)))
            return (self._decide(met, weights).moved(coarse, self.decisions) for weights in drawn)
        own = self._own * np.ones(len(piece))
        more = StandIns(met, piece.event, own, (study.plan.seed, piece.predictor.index + 1))
        padded = (more.joined(self._own * weights) for weights in drawn)
        return (
            net_benefit.decide(more.values, self.thresholds, more.event, w, self._prevalence) for w in padded
        )

    def _optimism(self) -> Floats:
        gaps = [np.full((1, len(self.thresholds)), np.nan)]
        for weights, risks, _ in self.study.refits(self.piece, self.forecast.time):
            met = self._met(risks)
            gaps.append(
                self._decide(met, weights).net_benefit()
                - self._decide(met, np.ones(len(self.piece))).net_benefit()
            )
        return mean_of_estimable(np.concatenate(gaps))

    def _met(self, risks: Floats | None = None) -> Ints:
        return thresholds_met(self.forecast.risk if risks is None else risks, self.thresholds)

    def _decide(self, met: Ints, weights: Floats, *, exact: bool = False) -> Decisions:
        if (time := self.forecast.time) is not None:
            known = follow_up(self.study, self.piece)
            used = known if exact else self.study.keep((known, time, "coarse"), lambda: known.coarse(time))
            return net_benefit.decide_by(time, met, self.thresholds, used, weights)
        weights = self._own * weights if self.piece.part.subgroup else weights
        return net_benefit.decide(met, self.thresholds, self.piece.event, weights, self._prevalence)


def with_interval(values: Floats, resampled: Floats | None) -> Estimate:
    if resampled is None:
        return Estimate(values, *np.full((2, len(values)), np.nan))
    # Rounded, so that rounding noise is not taken for an interval.
    return percentile(values, resampled.round(12))


def at(estimate: Estimate, place: int) -> Estimate:
    return Estimate(*(part[place] for part in estimate))
