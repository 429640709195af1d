"""Each patient's follow-up time, from a column or two dates."""

import numpy as np
from msgspec.structs import replace

from aucuba_engine.plan import Outcome
from aucuba_engine.reading.dataset import Dataset
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Fix, NotReady, Refusal
from aucuba_engine.stats.arrays import Bools, Floats, Ints

LEAVE_OUT = Fix(Message("Leave out these rows"), ("outcome", "leave_out_doubtful_times"), True)
OPEN_ENDED = Message("A follow-up time such as >60 or 60+ is censored just after that time.")
# Times that are missing this much more often without the event than with it are no accident.
LOPSIDED, FEWEST_LOPSIDED = 0.2, 5


def follow_up_times(dataset: Dataset, outcome: Outcome, kept: Bools, censored: Bools) -> tuple[Floats, Bools]:
    """For every row: its time, and whether that is only a lower limit, as ">60" is."""
    if outcome.time and (outcome.start or outcome.end):
        raise Refusal(Message("Give either a follow-up column or two date columns, not both."))
    if outcome.time:
        names, time = [outcome.time], dataset[outcome.time].ranking()
        open_ended = time > dataset[outcome.time].numbers()
    elif outcome.start and outcome.end:
        names, time = (
            [outcome.start, outcome.end],
            dataset[outcome.end].days() - dataset[outcome.start].days(),
        )
        open_ended = np.zeros(len(time), bool)
    else:
        raise NotReady(Message("Pick the follow-up time, or the two dates that it runs between."))
    if not outcome.leave_out_doubtful_times:
        _refuse_negative(names, dataset.row_numbers[kept], time[kept], outcome)
        _refuse_lopsided(names, np.isnan(time[kept]), censored[kept])
    return time, open_ended


def _refuse_negative(names: list[str], rows: Ints, time: Floats, outcome: Outcome) -> None:
    if not len(negative := rows[time < 0]):
        return
    text = Message(
        "Follow-up from “{columns}” is negative in {count:row|rows}, first in row {row:exact}.",
        columns=names,
        count=len(negative),
        row=negative[0],
    )
    if outcome.time or len(negative) <= np.count_nonzero(time > 0):
        raise Refusal(text, LEAVE_OUT)
    swapped = replace(outcome, start=outcome.end, end=outcome.start)
    raise Refusal(text, Fix(Message("Swap the two dates"), ("outcome",), swapped))


def _refuse_lopsided(names: list[str], missing: Bools, censored: Bools) -> None:
    lacking = np.count_nonzero(missing & censored)
    if lacking < min(FEWEST_LOPSIDED, max(censored.sum(), 1)) or censored.all():
        return
    if missing[censored].mean() - missing[~censored].mean() > LOPSIDED:
        text = Message(
            "“{columns}” gives no follow-up for {count} of the {total} patients without the event. Leaving them "
            "out would bias every result: they need the time or date when they were last seen.",
            columns=names,
            count=lacking,
            total=censored.sum(),
        )
        raise Refusal(text, LEAVE_OUT)
