"""The variance of an AUC (DeLong, DeLong and Clarke-Pearson, Biometrics 1988)."""

from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import special

from aucuba_engine.stats.arrays import Bools, Floats, ratio
from aucuba_engine.stats.curve import Ranking, RocCurve
from aucuba_engine.stats.intervals import Estimate, clipped_wald, logit_wald, normal_p

# Below this a standard error is rounding noise: one patient in 1e12 would move it more.
NO_SPREAD = 1e-12


class AucTest(NamedTuple):
    auc: Estimate
    se: Any
    p: Any


def standard_error(curve: RocCurve) -> Any:
    of_case, of_control = _deviations(curve)
    return np.sqrt(np.vecdot(curve.cases_at, of_case**2) + np.vecdot(curve.controls_at, of_control**2))


def influence(ranking: Ranking, curve: RocCurve, event: Bools) -> Floats:
    """Each row's share of the AUC's error, scaled so that dot products are variances and covariances."""
    of_case, of_control = _deviations(curve)
    return np.concatenate([of_control, of_case]).take(ranking.place + len(of_case) * event)


def against_chance(auc: Any, se: Any, interval: Literal["logit", "wald"]) -> AucTest:
    """The p value is made on the interval's scale, so that the two always agree."""
    se = np.where(se > NO_SPREAD, se, np.nan)[()]
    if interval == "wald":
        return AucTest(clipped_wald(auc, se), se, normal_p((auc - 0.5) / se))
    inner = np.where(np.isnan(se), np.nan, auc)
    return AucTest(logit_wald(auc, se), se, normal_p(special.logit(inner) * inner * (1 - inner) / se))


def _deviations(curve: RocCurve) -> tuple[Floats, Floats]:
    """For a case and for a control at each cutoff: its placement among the other group, less the AUC."""
    cases, controls, auc = (np.expand_dims(x, -1) for x in (curve.cases, curve.controls, curve.auc))
    of_case = 1 - auc - (curve.fp - curve.controls_at / 2) * ratio(1, controls)
    of_control = (curve.tp - curve.cases_at / 2) * ratio(1, cases) - auc
    of_case *= np.sqrt(ratio(1, cases * (cases - 1)))
    of_control *= np.sqrt(ratio(1, controls * (controls - 1)))
    return of_case, of_control
