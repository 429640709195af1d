"""Groups' times to the event compared, with a p value that allows for how the groups were made."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from aucuba_engine.analyses import fields as f
from aucuba_engine.analyses.cutoffs import wording
from aucuba_engine.analyses.survival import choosing
from aucuba_engine.analyses.survival.choosing import Cut
from aucuba_engine.analyses.survival.horizons import follow_up, require_follow_up
from aucuba_engine.analyses.survival.judged import OPTIONS, has_competing
from aucuba_engine.report.message import Message, Text
from aucuba_engine.report.notice import Fix, Refusal
from aucuba_engine.report.report import Method
from aucuba_engine.report.table import Dash, Field
from aucuba_engine.stats import logrank
from aucuba_engine.stats.arrays import Ints
from aucuba_engine.stats.censoring import FollowUp, LifeTable
from aucuba_engine.stats.cox import fit_cox
from aucuba_engine.stats.curve import Ranking
from aucuba_engine.stats.intervals import Estimate, log_wald
from aucuba_engine.study.leaks import saw_validation
from aucuba_engine.study.parts import Horizon, Part
from aucuba_engine.study.rules import rule_text
from aucuba_engine.study.study import Study

MOST_GROUPS = 8
OPPOSITE = {"≥": "<", "≤": ">", ">": "≤", "<": "≥"}
NO_VALID_P = Message(
    "No valid p value exists for groups made from these same patients' outcomes in this way."
)
_TOO_SMALL = Message("One group is too small for a corrected p value.")
_SEARCH = Message("The p value, corrected for having tried many cutoffs on these patients.")
_LOGRANK = Message("The log-rank test of whether the event comes at the same rate in each group.")
_GRAY = Message("Gray's test of whether the cumulative incidence is the same in each group.")
HAZARD_RATIO = Field(
    "hazard_ratio",
    Message("Hazard ratio"),
    "ratio",
    Message("How many times faster the event comes than in the negative, or first, group."),
    Message("A hazard ratio needs events in each group while the other is still followed."),
)
CHOSEN_AT = Field(
    "horizon", Message("Chosen at"), "text", Message("The horizon at which the cutoff was chosen.")
)
WHOSE = (Field("grouped_by", Message("Grouped by"), "text"), f.PREDICTOR, f.SAMPLE, f.SUBGROUP, f.METHOD)
TESTS = (
    *WHOSE,
    CHOSEN_AT,
    f.RULE,
    f.CUTOFF,
    HAZARD_RATIO,
    Field("logrank_chi2", Message("Log-rank χ²"), "ratio", _LOGRANK),
    Field("logrank_p", Message("Log-rank p"), "p", _LOGRANK),
    Field(
        "max_statistic",
        Message("Largest statistic"),
        "ratio",
        Message("The largest standardised log-rank statistic among the cutoffs tried."),
    ),
    Field("logrank_p_corrected", Message("Corrected log-rank p"), "p", _SEARCH, _TOO_SMALL),
    Field("gray_chi2", Message("Gray's χ²"), "ratio", _GRAY),
    Field("gray_p", Message("Gray's p"), "p", _GRAY),
    Field("gray_p_corrected", Message("Corrected Gray's p"), "p", _SEARCH, _TOO_SMALL),
)


class Search(NamedTuple):
    """The splits that could have been chosen, and the one that was."""

    splits: logrank.Splits
    place: int


@dataclass(frozen=True, eq=False)
class Grouping:
    """Patients in groups. Those made `from_outcomes` get a p only by way of a `search`."""

    title: Text
    # What the groups' names are values of.
    subject: str
    part: Part
    labels: dict[str, Any]
    horizon: Horizon | None
    follow_up: FollowUp
    group: Ints
    names: tuple[str, ...]
    from_outcomes: bool
    search: Search | None

    def table(self) -> LifeTable:
        return self.follow_up.table_by_group(self.group, len(self.names))


def at_cutoff(study: Study, cut: Cut) -> Grouping:
    """The negative patients, then the positive."""
    piece, method = cut.piece, wording.method_cell(study.plan.analyses.survival_roc, cut.method)

    def work() -> Grouping:
        scored, column = choosing.scored(study, piece, cut.horizon), piece.predictor.choice.column
        made = bool(column and study.dataset[column].chosen_from_data) or piece.is_apparent
        stated = wording.is_prespecified(study.plan.analyses.survival_roc, cut.method)
        chosen = made or not stated
        if piece.part.validates:
            made = any(saw_validation(study, study.dataset[name]) for name in piece.predictor.choice.columns)
            # Whoever drags or types a cutoff can watch the validation figures while doing so.
            chosen = made or (cut.method in wording.TYPED and not stated)
        positive = (scored.score >= cut.cutoff).astype(np.int8)
        search = None
        if chosen and not made:
            search = _search(choosing.splits(study, piece, scored.ranking), int(positive.sum()))
        rule = choosing.rule_cells(study, cut)
        labels = {**piece.labels, "horizon": cut.horizon and cut.horizon.cell, "method": method, **rule}
        text = rule_text(rule)
        names = (OPPOSITE[text[0]] + text[1:], text)
        known = follow_up(study, piece)
        return Grouping(
            cut.name,
            piece.predictor.name,
            piece.part,
            labels,
            cut.horizon,
            known,
            positive,
            names,
            chosen,
            search,
        )

    return study.keep((cut, method, "grouping"), work)


def by_column(study: Study, name: str, part: Part) -> Grouping | None:
    column, cohort = study.dataset[name], study.cohort
    codes = column.levels.codes[cohort.rows]
    rows = np.flatnonzero(part.mask & (codes >= 0))
    present, group = np.unique(codes[rows], return_inverse=True)
    if len(present) > MOST_GROUPS:
        text = Message(
            "“{column}” has {count} different values, and curves allow {most}. Make groups of it first.",
            column=column.name,
            count=len(present),
            most=MOST_GROUPS,
        )
        raise Refusal(text, Fix(Message("Remove"), (*OPTIONS, "groups"), None))
    if not len(rows):
        return None
    known, search = FollowUp(require_follow_up(study)[rows], cohort.status[rows]), None
    chosen_here = saw_validation(study, column) if part.validates else column.chosen_from_data
    if chosen_here and len(present) == 2 and not any(s.chosen_from_data for s in column.sources):
        values = column.sources[0].ranking()[cohort.rows[rows]]
        search = _search(logrank.splits(known, Ranking(values)), int(np.sum(group == group[values.argmax()])))
    title = part.naming(column.name)
    names = tuple(column.levels.labels[code] for code in present)
    labels = {"grouped_by": column.name, **part.labels}
    subject = column.sources[0].name if column.chosen_from_data else column.name
    return Grouping(title, subject, part, labels, None, known, group, names, chosen_here, search)


def hazard_ratios(study: Study, grouping: Grouping) -> list[Estimate]:
    """Of each later group against the first."""

    def work() -> list[Estimate]:
        table, others = grouping.table(), np.arange(1, len(grouping.names))
        counts = np.array([table.censored + table.competing, table.events])
        # Patients alike in group, time and outcome are one weighted row.
        event, group, step = np.nonzero(counts)
        x = (group[:, None] == others).astype(float)
        if not (len(others) and table.events.any(axis=1).all()):
            return [Estimate(np.nan)] * len(others)
        fit = fit_cox(x, grouping.follow_up.times[step], event == 1, counts[event, group, step])
        if fit.failed:
            return [Estimate(np.nan)] * len(others)
        return [log_wald(np.exp(beta), se) for beta, se in zip(fit.coefficients, fit.se, strict=True)]

    return study.keep((grouping, "hazard_ratios"), work)


def tests(study: Study, grouping: Grouping) -> dict[str, Any]:
    table, search = grouping.table(), grouping.search
    found = {"logrank": logrank.log_rank(table)}
    if has_competing(study):
        found["gray"] = logrank.gray(table)
    cells: dict[str, Any] = {}
    for key, test in found.items():
        cells[f"{key}_chi2"] = test.chi2
        if not grouping.from_outcomes:
            cells[f"{key}_p"] = test.p
        elif search is None:
            cells[f"{key}_p_corrected"] = Dash(NO_VALID_P)
        else:
            statistic = search.splits.statistic[search.place] if key == "logrank" else np.sqrt(test.chi2)
            cells[f"{key}_p_corrected"] = logrank.corrected_p(statistic, *search)
    return cells


def compared(study: Study, grouping: Grouping) -> dict[str, Any]:
    cells = {**grouping.labels, **study.keep((grouping, "tests"), lambda: tests(study, grouping))}
    return {**cells, "hazard_ratio": hazard_ratios(study, grouping)[0]} if len(grouping.names) == 2 else cells


def cut_cells(study: Study, cut: Cut) -> dict[str, Any]:
    cells = compared(study, at_cutoff(study, cut))
    if cut.method != "logrank" or cut.piece.part.validates:
        return cells
    found = choosing.splits(study, cut.piece, choosing.scored(study, cut.piece, cut.horizon).ranking)
    return {**cells, "max_statistic": found.statistic[found.optima.argmax()]}


def footnotes(study: Study, groupings: list[Grouping]) -> Iterator[Message]:
    if any(grouping.from_outcomes for grouping in groupings):
        yield Message(
            "Where the groups were chosen on these same patients, the hazard ratio and χ² are optimistic, and the "
            "interval doesn't allow for that."
        )
    if any(getattr(grouping.labels.get("method"), "value", None) == "logrank" for grouping in groupings):
        yield Message(
            "The search uses Hothorn and Lausen's form of the log-rank statistic, so another cutoff can have a "
            "larger χ²."
        )
    if has_competing(study):
        yield Message(
            "The hazard ratio and log-rank test are cause-specific: a competing event ends follow-up."
        )


def methods(study: Study, groupings: list[Grouping]) -> Iterator[Method]:
    yield Method(
        Message("Groups were compared by the log-rank test, with hazard ratios from a Cox model."),
        ("cox1972",),
    )
    if has_competing(study):
        yield Method(Message("Cumulative incidences were compared by Gray's test."), ("gray1988",))
    if any(grouping.search for grouping in groupings):
        yield Method(
            Message(
                "After a search for a cutoff, p values were corrected as for a maximally selected statistic."
            ),
            ("lausen1992", "hothorn2003"),
        )


def _search(splits: logrank.Splits, above: int) -> Search:
    """With nobody above the cutoff this is the last place, which has nobody below and no statistic."""
    return Search(splits, int(np.count_nonzero(splits.n - splits.below <= above)) - 1)
