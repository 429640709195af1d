"""The calibration slope, Brier score and smooth curve, corrected for optimism."""

from typing import Any, NamedTuple

import numpy as np

from aucuba_engine.analyses.calibration.figures import calibration
from aucuba_engine.analyses.optimism import corrected
from aucuba_engine.analyses.risks import Forecast, outcome_of, row_weights
from aucuba_engine.stats.arrays import Floats
from aucuba_engine.stats.calibration import Refitted
from aucuba_engine.stats.resampling import mean_of_estimable, standard_deviation
from aucuba_engine.study.study import Study

# A weak predictor's slope is a ratio to nearly nothing. Past this spread, its mean is an accident of the seed.
WILDEST_SLOPES = 2


class Optimism(NamedTuple):
    slope: Any
    brier: Any
    curve: Floats


def corrected_calibration(study: Study, forecast: Forecast) -> dict[str, Any]:
    """The cells `slope_corrected` and `brier_corrected`, for risks on the rows they were fitted to."""
    found, gaps = calibration(study, forecast), _optimism(study, forecast)
    return {
        "slope_corrected": corrected(study, found.line[1].value, gaps and gaps.slope, -np.inf, np.inf),
        "brier_corrected": corrected(study, found.brier, gaps and gaps.brier),
    }


def corrected_smooth(study: Study, forecast: Forecast) -> Floats | None:
    gaps = _optimism(study, forecast) if forecast.piece.risk_is_apparent else None
    if gaps is None or np.isfinite(gaps.curve).sum() < 3:
        return None
    return calibration(study, forecast).smooth.fitted - gaps.curve


def _optimism(study: Study, forecast: Forecast) -> Optimism | None:
    piece, found = forecast.piece, calibration(study, forecast)
    # An unpenalised logistic fit has slope 1 on just the rows and weights that it was fitted to.
    exact = not (forecast.horizon or study.prevalence or piece.part.subgroup or piece.predictor.model.firth)

    def work() -> Optimism:
        event, original = outcome_of(study, forecast), row_weights(study, forecast)
        gaps = [np.full((1, 2 + len(found.smooth.points)), np.nan)]
        for weights, risks, _ in study.refits(piece, forecast.time):
            refitted, drawn = (
                Refitted(risks, event, found.line, found.smooth),
                row_weights(study, forecast, weights),
            )
            slope = (1 if exact else refitted.slope(drawn)) - refitted.slope(original)
            brier, curve = (judge(drawn) - judge(original) for judge in (refitted.brier, refitted.curve))
            gaps.append(np.column_stack([slope, brier, curve]))
        every = np.concatenate(gaps)
        means, wild = mean_of_estimable(every), standard_deviation(every[:, 0]) > WILDEST_SLOPES
        # With a predictor of few values, most refitted risks fall between the curve's points.
        curve = np.where(wild | (np.isnan(every[:, 2:]).mean(axis=0) > 0.25), np.nan, means[2:])
        return Optimism(np.nan if wild else means[0], means[1], curve)

    return study.resampled((forecast, "risk_optimism"), work)
