"""One forecast's calibration figures."""

from typing import Any, NamedTuple

import numpy as np

from aucuba_engine.analyses.calibration.fields import TESTS
from aucuba_engine.analyses.risks import Forecast, outcome_of, row_weights
from aucuba_engine.analyses.survival.horizons import follow_up
from aucuba_engine.report.message import Message
from aucuba_engine.report.table import Dash
from aucuba_engine.stats.arrays import Floats, ratio, sums_by_bin
from aucuba_engine.stats.bins import group_of, quantile_cuts
from aucuba_engine.stats.calibration import Calibration, Weighting, at_prevalence, hosmer_lemeshow
from aucuba_engine.stats.curve import Ranking
from aucuba_engine.stats.intervals import Estimate, log_wald, logit_wald, percentile, wilson
from aucuba_engine.stats.lowess import Lowess
from aucuba_engine.stats.resampling import StandIns
from aucuba_engine.study.study import Study

MOST_GROUPS = 100
WEIGHTED = Message("This figure counts patients, so it doesn't apply once they are weighted to a prevalence.")


class Groups(NamedTuple):
    n: Floats
    events: Floats
    predicted: Floats
    observed: Estimate


class Findings(NamedTuple):
    """All that is kept of a calibration: nothing as long as the cohort."""

    cells: dict[str, Any]
    line: tuple[Estimate, Estimate]
    brier: float
    smooth: Lowess


def calibration(study: Study, forecast: Forecast) -> Findings:
    def work() -> Findings:
        weighting: Weighting = "inverse" if forecast.horizon else "none"
        if study.prevalence:
            weighting = "inverse" if forecast.piece.part.subgroup else "prevalence"
        event, weights = outcome_of(study, forecast), row_weights(study, forecast)
        found = Calibration.of(forecast.risk, event, weights, weighting)
        return Findings(_statistics(study, forecast, found), found.line, found.brier, found.smooth)

    return study.keep((forecast, "calibration"), work)


def statistics(study: Study, forecast: Forecast) -> dict[str, Any]:
    cells = dict(calibration(study, forecast).cells)
    if not (forecast.horizon or study.prevalence):
        found = groups(study, forecast)
        test = hosmer_lemeshow(
            found.n, found.events, found.n * found.predicted, forecast.piece.risk_is_apparent
        )
        cells |= {f"hosmer_lemeshow_{key}": value for key, value in test._asdict().items()}
    return cells


def _statistics(study: Study, forecast: Forecast, found: Calibration) -> dict[str, Any]:
    c = Ranking(found.risk).curve(found.weights * found.event, found.weights * ~found.event).auc
    cells: dict[str, Any] = {
        "n": len(forecast.piece),
        "c": c,
        "dxy": 2 * c - 1,
        "brier": found.brier,
        "scaled_brier": found.scaled_brier,
        "intercept": found.line[0],
        "slope": found.line[1],
        "in_the_large": found.in_the_large,
        "observed_expected": found.observed_expected,
        **found.errors._asdict(),
    }
    if found.uncertain is not found:
        cells["n_logit"] = len(forecast.piece) - np.count_nonzero(forecast.risk * (1 - forecast.risk) == 0)
    if forecast.horizon:
        everyone = np.zeros(len(forecast.piece), int)
        (value,), (se,) = follow_up(study, forecast.piece).incidence_by_group(
            forecast.horizon.time, everyone, 1
        )
        return cells | {"observed_expected": log_wald(ratio(value, forecast.risk.mean()), ratio(se, value))}
    if study.prevalence:
        unweighted = Estimate(found.observed_expected.value, Dash(WEIGHTED), Dash(WEIGHTED))
        return cells | {field.key: Dash(WEIGHTED) for field in TESTS} | {"observed_expected": unweighted}
    z, p = found.spiegelhalter
    return cells | found.likelihoods._asdict() | {"spiegelhalter_z": z, "spiegelhalter_p": p}


def groups(study: Study, forecast: Forecast) -> Groups:
    options = study.plan.analyses.calibration
    count = (
        options.groups
        if options.grouping != "size"
        else min(max(len(forecast.piece) // options.group_size, 1), MOST_GROUPS)
    )
    cuts = options.cuts if options.grouping == "cuts" else ()
    return study.keep(
        (forecast, count, cuts),
        lambda: _groups(study, forecast, np.unique(cuts) if cuts else quantile_cuts(forecast.risk, count)),
    )


def _groups(study: Study, forecast: Forecast, cuts: Floats) -> Groups:
    piece, risk = forecast.piece, forecast.risk
    group, size = group_of(risk, cuts), len(cuts) + 1
    n, weights = np.bincount(group, minlength=size).astype(float), np.ones(len(risk))
    if forecast.horizon:
        known = follow_up(study, piece)
        events = np.bincount(group[known.cases(forecast.horizon.time)], minlength=size).astype(float)
        observed = logit_wald(*known.incidence_by_group(forecast.horizon.time, group, size))
    else:
        events = np.bincount(group[piece.event], minlength=size).astype(float)
        observed = wilson(events, n)
        if study.prevalence:
            weights = row_weights(study, forecast)
            observed = Estimate(
                *at_prevalence(np.array(observed), study.everyone_of(piece).event_share, study.prevalence)
            )
    predicted = ratio(sums_by_bin(group, weights * risk, size), sums_by_bin(group, weights, size))
    return Groups(n[n > 0], events[n > 0], predicted[n > 0], Estimate(*np.array(observed)[:, n > 0]))


def smooth_band(study: Study, forecast: Forecast) -> Estimate | None:
    def work() -> Estimate:
        smooth, own = calibration(study, forecast).smooth, row_weights(study, forecast)
        more = StandIns(forecast.risk, outcome_of(study, forecast), own, (study.plan.seed, 1))
        cells = smooth.cells(more.values, more.event)
        curves = [
            smooth.refitted(cells, more.joined(row_weights(study, forecast, drawn)))
            for drawn in study.bootstrap(forecast.piece)
        ]
        return percentile(smooth.fitted, np.concatenate(curves))

    return study.resampled((forecast, "smooth_band"), work)
