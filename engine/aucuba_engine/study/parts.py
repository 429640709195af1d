"""The samples, subgroups and horizons over which results are repeated."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from aucuba_engine.cohort import Cohort, value_name
from aucuba_engine.plan import DAYS_IN, Plan, TimeUnit
from aucuba_engine.reading.values import key
from aucuba_engine.report.message import Message, Text
from aucuba_engine.report.notice import NotReady, Refusal
from aucuba_engine.report.numbers import format_number
from aucuba_engine.report.table import Shown
from aucuba_engine.stats.arrays import Bools, Ints

MOST_SUBGROUPS = 20
Sample = Literal["development", "validation"]
SAMPLE_NAMES = {"development": Message("Development"), "validation": Message("Validation")}
UNIT_NAMES: dict[TimeUnit, Message] = {
    "days": Message("days"),
    "months": Message("months"),
    "years": Message("years"),
}
# Words that name an endpoint, as in "5-year survival", and not the unit.
_ENDPOINT = re.compile(r"(\d|\b(one|two|three|four|five|six|ten))[ .-]?(day|month|year|yr|mo)s?\b")
_UNIT_WORDS: dict[TimeUnit, str] = {
    "days": r"\bdays\b|[( ](day|[天日])\)?$|[天日]数",
    "months": r"\bmonths\b|[( ](month|mos?|[个ヶか]?月)\)?$|月数",
    "years": r"\b(years|yrs)\b|[( ](year|yr|年)\)?$|年数",
}


@dataclass(frozen=True, eq=False)
class Part:
    """Some of the cohort's rows. `sample` is None without validation, and `subgroup` None for everyone."""

    sample: Sample | None
    subgroup: str | None
    mask: Bools
    # The cells that name the part in a table.
    labels: dict[str, Any]
    # A subgroup of the cases, set against all controls.
    shares_controls: bool = False

    @cached_property
    def rows(self) -> Ints:
        return np.flatnonzero(self.mask)

    @property
    def validates(self) -> bool:
        return self.sample == "validation"

    def naming(self, name: str) -> Text:
        """For a sentence or a caption."""
        details = [text for text in (self.subgroup, self.sample and SAMPLE_NAMES[self.sample]) if text]
        return Message("{name} ({details})", name=name, details=details) if details else name


class Level(NamedTuple):
    value: str
    text: str


@dataclass(frozen=True)
class Horizon:
    """`typed` is as the plan gives it, and `time` is in the follow-up's own unit."""

    typed: float
    time: float
    text: Text

    @property
    def cell(self) -> Shown:
        return Shown(self.typed, self.text)


def at_horizon(name: Text, horizon: Horizon | None) -> Text:
    return Message("{name} at {horizon}", name=name, horizon=horizon.text) if horizon else name


def split(cohort: Cohort, plan: Plan) -> list[Part]:
    samples: dict[Sample | None, Bools] = {None: cohort.development}
    if plan.validation:
        samples = {"development": cohort.development, "validation": ~cohort.development}
    everyone = Shown(None, Message("All patients")) if plan.subgroup else None
    shared = bool(plan.subgroup and for_cases_only(cohort, plan.subgroup))
    return [
        Part(
            sample,
            level.text if level else None,
            in_sample & in_level,
            {
                "sample": sample and Shown(sample, SAMPLE_NAMES[sample]),
                "subgroup": Shown(*level) if level else everyone,
            },
            shared and level is not None,
        )
        for level, in_level in _subgroups(cohort, plan.subgroup, shared)
        for sample, in_sample in samples.items()
    ]


def for_cases_only(cohort: Cohort, column: str) -> bool:
    """Whether `column` describes the event, as tumour stage does: controls are blank, or share one value."""
    codes = cohort.dataset[column].levels.codes[cohort.rows]
    of_controls = np.unique(codes[~cohort.event & (codes >= 0)])
    return (
        cohort.time is None and len(of_controls) <= 1 and not np.isin(codes[cohort.event], of_controls).any()
    )


def follow_up_unit(plan: Plan) -> TimeUnit | None:
    if plan.outcome is None:
        return None
    return "days" if plan.outcome.start is not None else plan.outcome.unit


def unit_named_in(name: str) -> TimeUnit | None:
    """What a column's name says of its unit, if it says one thing."""
    words = _ENDPOINT.sub("", key(name).replace("_", " "))
    found = [unit for unit, pattern in _UNIT_WORDS.items() if re.search(pattern, words)]
    return found[0] if len(found) == 1 and not re.search("week|hour|周|週", words) else None


def time_scale(plan: Plan) -> float:
    """Follow-up units in one unit of the horizons."""
    own = follow_up_unit(plan)
    if plan.horizon_unit and not own:
        raise NotReady(Message("Pick the unit of the follow-up time: days, months or years."))
    return DAYS_IN[plan.horizon_unit] / DAYS_IN[own] if plan.horizon_unit and own else 1.0


def horizon_at(typed: float, plan: Plan) -> Horizon:
    texts: dict[TimeUnit | None, Text] = {
        "days": Message("{time:day|days}", time=typed),
        "months": Message("{time:month|months}", time=typed),
        "years": Message("{time:year|years}", time=typed),
        None: format_number(typed, "exact"),
    }
    scale = time_scale(plan)
    # Rounded, so that 12 months is exactly one year.
    time = typed if scale == 1 else round(typed * scale, 12)
    return Horizon(typed, time, texts[plan.horizon_unit or follow_up_unit(plan)])


def _subgroups(
    cohort: Cohort, column: str | None, shares_controls: bool
) -> Iterator[tuple[Level | None, Bools]]:
    yield None, np.ones(len(cohort), bool)
    if not column:
        return
    levels = cohort.dataset[column].levels
    codes = levels.codes[cohort.rows]
    shared = ~cohort.event & shares_controls
    present = np.unique(codes[(codes >= 0) & ~shared])
    if len(present) > MOST_SUBGROUPS:
        raise Refusal(
            Message(
                "“{column}” has {count} different values, and subgroups allow {most}. Make groups of it first.",
                column=column,
                count=len(present),
                most=MOST_SUBGROUPS,
            )
        )
    for code in present:
        yield Level(levels.labels[code], value_name(cohort.dataset[column], code)), (codes == code) | shared
