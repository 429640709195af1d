"""A model fitted on the development rows: logistic, or Cox where there is follow-up."""

from typing import Any, Protocol

from aucuba_engine.cohort import Cohort
from aucuba_engine.plan import Plan, PredictorChoice
from aucuba_engine.report.notice import Notice
from aucuba_engine.report.report import Method
from aucuba_engine.stats.arrays import Floats
from aucuba_engine.stats.contrasts import ChiSquare


class Model(Protocol):
    linear_predictor: Floats
    notices: tuple[Notice, ...]
    methods: tuple[Method, ...]

    def __init__(self, choice: PredictorChoice, cohort: Cohort, plan: Plan) -> None: ...

    def risk(self, horizon: float | None) -> Floats:
        """For each cohort row; NaN where a term is missing or holds a level that development never saw."""

    def refit(self, weights: Floats) -> Any:
        """The whole fit, selection included, under weights shaped (batch, development rows). Small."""

    def risks(self, fits: Any, horizon: float | None) -> Floats:
        """Shaped (batch, development rows). A fit that failed gives a row of NaN."""

    def likelihood_ratio(self, other: "Model") -> ChiSquare | None:
        """Larger against smaller, on the development rows that both have. None unless they are nested."""
