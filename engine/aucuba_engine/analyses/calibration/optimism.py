"""The calibration slope and Brier score, corrected for optimism."""

from typing import Any

import numpy as np

from aucuba_engine.analyses.calibration.figures import calibration
from aucuba_engine.analyses.optimism import corrected
from aucuba_engine.analyses.risks import Forecast, outcome_weights
from aucuba_engine.stats.arrays import Floats
from aucuba_engine.stats.calibration import resampled_brier, resampled_slope
from aucuba_engine.stats.resampling import mean_of_estimable, standard_deviation
from aucuba_engine.study.study import Study

# A weak predictor's slope is a ratio to nearly nothing. Past this spread, its mean is an accident of the seed.
WILDEST_SLOPES = 2


def corrected_calibration(study: Study, forecast: Forecast) -> dict[str, Any]:
    """The cells `slope_corrected` and `brier_corrected`, for risks on the rows they were fitted to."""
    found = calibration(study, forecast)
    optimism = study.resampled((forecast, "risk_optimism"), lambda: _optimism(study, forecast))
    slope, brier = (None, None) if optimism is None else optimism
    return {
        "slope_corrected": corrected(study, found.line[1].value, slope, -np.inf, np.inf),
        "brier_corrected": corrected(study, found.brier, brier),
    }


def _optimism(study: Study, forecast: Forecast) -> Floats:
    original, gaps = outcome_weights(study, forecast), [np.full((1, 2), np.nan)]
    piece, found = forecast.piece, calibration(study, forecast)
    # An unpenalised logistic fit has slope 1 on just the rows and weights that it was fitted to.
    exact = not (forecast.horizon or study.prevalence or piece.part.subgroup or piece.predictor.model.firth)
    for weights, risks in study.bootstrap(piece, refit=True, horizon=forecast.time):
        assert risks is not None
        drawn = outcome_weights(study, forecast, weights)
        event = original[0] > 0
        own = 1 if exact else resampled_slope(risks, event, np.add(*drawn), found)
        slope = own - resampled_slope(risks, event, np.add(*original), found)
        gaps.append(
            np.column_stack([slope, resampled_brier(risks, *drawn) - resampled_brier(risks, *original)])
        )
    every = np.concatenate(gaps)
    return np.where(standard_deviation(every) > WILDEST_SLOPES, np.nan, mean_of_estimable(every))
