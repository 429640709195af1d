"""A slice's follow-up, and the horizons at which it can be judged."""

import numpy as np

from aucuba_engine.cohort import Cohort
from aucuba_engine.plan import DAYS_IN, Plan, TimeUnit
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Fix, Notice, NotReady, Severity
from aucuba_engine.report.plot import Axis
from aucuba_engine.stats.arrays import Floats
from aucuba_engine.stats.censoring import FollowUp
from aucuba_engine.study.parts import UNIT_NAMES, Horizon, follow_up_unit, horizon_at, time_scale
from aucuba_engine.study.slice import Slice
from aucuba_engine.study.study import Study

NOT_TIMED = Message(
    "Tick “Patients were followed for different times” and pick the follow-up time to use this analysis."
)
OUT_OF_RANGE = Message("This horizon needs an event by then, and a patient followed beyond it.")
# In months, from the most usual in papers to the least.
USUAL_MONTHS = (12, 36, 60, 24, 6, 120, 3, 1)


def require_follow_up(study: Study) -> Floats:
    if not study.plan.timed or study.cohort.time is None:
        raise NotReady(NOT_TIMED)
    return study.cohort.time


def follow_up(study: Study, piece: Slice) -> FollowUp:
    """Shared by all slices that hold every row of one part."""
    time = require_follow_up(study)
    rows = piece.part if piece.rows is piece.part.rows else piece
    return study.keep(
        (rows, "follow_up"), lambda: FollowUp(time[piece.rows], study.cohort.status[piece.rows])
    )


def chosen_horizons(study: Study) -> list[Horizon]:
    require_follow_up(study)
    if not study.horizons:
        raise NotReady(Message("Give a horizon: the time by which the event is predicted."), *_use(study))
    return study.horizons


def suggested_horizons(cohort: Cohort, plan: Plan) -> tuple[float, ...]:
    """Up to three round times, in the horizons' unit, with enough cases by then and controls beyond."""
    if cohort.time is None:
        return ()
    time = cohort.time / time_scale(plan)
    events = time[cohort.event]
    first, last = np.quantile(events, 0.05), np.quantile(time, 0.9, method="lower")
    unit = shown_unit(plan)
    usual = [months * DAYS_IN["months"] / DAYS_IN[unit] for months in USUAL_MONTHS] if unit else []
    whole = [float(np.floor(t + 1e-9)) if t > 0.99 else round(t, 2) for t in usual if t > 0.2]
    middles = [float(f"{t:.{digits}g}") for digits in (1, 2) for t in np.quantile(events, (0.5, 0.25, 0.75))]
    for candidates in (whole, middles[:3], middles[3:]):
        fitting = [t for t in dict.fromkeys(candidates) if t > 0 and first <= t <= last and t < time.max()]
        if len(fitting) > 1:
            return tuple(sorted(fitting[:3]))
    return tuple(t for t in [*middles, float(events.min())] if t > 0 and events.min() <= t < time.max())[:1]


def out_of_range(study: Study, piece: Slice, horizon: Horizon) -> Notice | None:
    known = follow_up(study, piece)
    first, last = known.times[known.table.events > 0].min(initial=np.inf), known.times[-1]
    if first <= horizon.time < last:
        return None
    scale = time_scale(study.plan)
    if first < last:
        text = Message(
            "{name} can't be judged at {horizon}. Horizons can run from the first event, at {first}, to just "
            "before the last follow-up, at {last}.",
            name=piece.name,
            horizon=horizon.text,
            first=horizon_at(float(f"{first / scale:.4g}"), study.plan).text,
            last=horizon_at(float(f"{last / scale:.4g}"), study.plan).text,
        )
    else:
        text = Message(
            "{name} can't be judged at any horizon: nobody was followed beyond the first event.",
            name=piece.name,
        )
    return Notice("horizon_out_of_range", text, Severity.WARNING, _use(study))


def shown_unit(plan: Plan) -> TimeUnit | None:
    """Times are shown in the horizons' unit."""
    return plan.horizon_unit or follow_up_unit(plan)


def time_axis(plan: Plan, low: float, high: float) -> Axis:
    unit = shown_unit(plan)
    title = Message("Time ({unit})", unit=UNIT_NAMES[unit]) if unit else Message("Time")
    return Axis(title, (low, high), "significant")


def risk_out_of_range(study: Study, piece: Slice, horizon: Horizon) -> Notice | None:
    """A risk that is fitted also needs the horizon to lie within the development rows' follow-up."""
    own = out_of_range(study, piece, horizon)
    if own or piece.predictor.is_ready:
        return own
    return out_of_range(study, study.development(piece.predictor), horizon)


def _use(study: Study) -> tuple[Fix, ...]:
    plan = study.plan
    suggested = study.keep("suggested_horizons", lambda: suggested_horizons(study.cohort, plan))
    if not suggested or set(suggested) == set(plan.horizons):
        return ()
    label = Message("Use {horizons}", horizons=[horizon_at(typed, plan).text for typed in suggested])
    return (Fix(label, ("horizons",), suggested),)
