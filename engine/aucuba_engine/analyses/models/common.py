"""What the views of the Models tab share."""

from collections.abc import Iterable

from aucuba_engine.analyses.survival.horizons import chosen_horizons, risk_out_of_range
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Notice, NotReady, Refusal
from aucuba_engine.report.report import Method
from aucuba_engine.report.table import Field
from aucuba_engine.study.parts import Horizon
from aucuba_engine.study.predictor import Predictor
from aucuba_engine.study.slice import Slice
from aucuba_engine.study.study import Study

NO_MODEL = Message("Tick two or more markers and press “Combine the ticked markers” to make a model.")
TERM = Field("term", Message("Term"), "text")
RISK = Field("risk", Message("Predicted risk"), "percent")


def models(study: Study) -> list[Predictor]:
    if not any(choice.terms for choice in study.plan.predictors):
        raise NotReady(NO_MODEL)
    return [predictor for predictor in study.predictors if predictor.is_model]


def methods_of(predictors: Iterable[Predictor]) -> tuple[Method, ...]:
    return tuple(dict.fromkeys(method for predictor in predictors for method in predictor.risk_methods))


def horizons_for(study: Study, piece: Slice, notices: list[Notice]) -> list[Horizon | None]:
    """Where `piece` can be judged; just None without follow-up. Adds to `notices` for those out of range."""
    if not study.plan.timed:
        return [None]
    faults = {h: risk_out_of_range(study, piece, h) for h in chosen_horizons(study)}
    notices += filter(None, faults.values())
    return [horizon for horizon, fault in faults.items() if not fault]


def refuse_if_empty(found: object, notices: list[Notice]) -> None:
    if not found and notices:
        raise Refusal(notices[0].text, *notices[0].fixes)
