"""The AUC and Youden cutoff of many markers at once."""

from typing import NamedTuple

import numpy as np
from scipy import special

from aucuba_engine.stats.arrays import Bools, Floats
from aucuba_engine.stats.curve import Rankings
from aucuba_engine.stats.cutoffs import Criterion
from aucuba_engine.stats.delong import standard_error
from aucuba_engine.stats.intervals import SMALLEST_P


class Screened(NamedTuple):
    """One entry for each marker. Of tied cutoffs, the most specific is given."""

    n: Floats
    events: Floats
    auc: Floats
    se: Floats
    cutoff: Floats
    next_lower: Floats
    sensitivity: Floats
    specificity: Floats

    def or_exact(self, p: Floats) -> Floats:
        """Groups that don't overlap have no standard error, but the exact rank test gives them a p value."""
        exact = np.clip(2 / special.binom(self.n, self.events), SMALLEST_P, 1)
        return np.where((self.auc == 0) | (self.auc == 1), exact, p)


def screen(scores: Floats, event: Bools) -> Screened:
    """`scores` has a row for each marker, NaN where missing."""
    curve = Rankings(scores).curve(event, ~event)
    best = np.arange(len(scores)), Criterion("youden").on(curve).argmax(axis=1)
    cutoff = np.where(np.isnan(curve.auc), np.nan, curve.cutoffs[best])
    return Screened(
        curve.cases + curve.controls,
        curve.cases,
        curve.auc,
        standard_error(curve),
        cutoff,
        np.max(curve.cutoffs, axis=1, where=curve.cutoffs < cutoff[:, None], initial=-np.inf),
        curve.sensitivity[best],
        curve.specificity[best],
    )
