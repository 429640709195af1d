"""A paper's Table 1."""

import math
from collections.abc import Iterator

import numpy as np

from aucuba_engine.analyses import fields as f
from aucuba_engine.reading.dataset import Column
from aucuba_engine.report.message import Message, Text
from aucuba_engine.report.notice import Fix, Notice, NotReady, Refusal
from aucuba_engine.report.report import Method, Section
from aucuba_engine.report.table import TOO_FEW, Dash, Field, Row, Shown, Table
from aucuba_engine.stats import group_tests
from aucuba_engine.stats.arrays import Bools, Floats
from aucuba_engine.stats.censoring import COMPETING, EVENT, NON_EVENT
from aucuba_engine.stats.spread import quartiles
from aucuba_engine.study.parts import SAMPLE_NAMES
from aucuba_engine.study.study import Study

# A column of numbers with at most this many whole values is counted, like a grade.
FEW_VALUES = 5
MOST_LEVELS = 30
TESTS = {
    "mann_whitney": Message("Mann-Whitney"),
    "kruskal_wallis": Message("Kruskal-Wallis"),
    "welch": Message("Welch"),
    "chi_square": Message("Chi-square"),
    "fisher": Message("Fisher"),
}
CENSORED = Message("Groups by outcome ignore how long patients were followed, so they are not tested.")


def cohort_table(study: Study) -> Section:
    options, cohort = study.plan.analyses.roc, study.cohort
    if not options.describe:
        ticked = tuple(dict.fromkeys(name for choice in study.plan.predictors for name in choice.columns))
        fix = Fix(Message("Describe the ticked markers"), ("analyses", "roc", "describe"), ticked)
        raise NotReady(Message("Pick the columns to describe."), *[fix] * bool(ticked))
    by_sample = options.describe_by == "sample" and study.plan.validation is not None
    groups: dict[Text, Bools] = {Message("All patients"): np.ones(len(cohort), bool)}
    if by_sample:
        groups |= {
            SAMPLE_NAMES["development"]: cohort.development,
            SAMPLE_NAMES["validation"]: ~cohort.development,
        }
    else:
        present = [role for role in (EVENT, NON_EVENT, COMPETING) if (cohort.status == role).any()]
        groups |= {", ".join(cohort.labels[role]): cohort.status == role for role in present}
    tested = (by_sample or not study.plan.timed) and len(groups) > 2
    columns = [study.dataset[name] for name in options.describe]
    rows = [row for column in columns for row in _rows(study, column, list(groups.values()))]
    fields = (
        Field("term", Message("Characteristic"), "text"),
        Field("group", Message("Shown as"), "text"),
        *(
            Field(f"column_{place}", Message("{group} (n = {n})", group=name, n=among.sum()), "text")
            for place, (name, among) in enumerate(groups.items())
        ),
        f.MISSING,
        *((f.P, Field("test", Message("Test"), "text")) if tested else ()),
    )
    used = list(dict.fromkeys(row["test"].text for row in rows if "test" in row))
    title = Message("Cohort table")
    notices: tuple[Notice, ...] = tuple(notice for column in columns for notice in column.notices)
    return Section(
        (Message("The cohort table describes {count:patient|patients}.", count=len(cohort)),),
        tables=(Table.of("cohort", title, fields, rows, [] if tested else [CENSORED]),),
        notices=notices,
        methods=(Method(Message("Characteristics were compared by these tests: {tests}.", tests=used)),)
        * tested,
    )


def _rows(study: Study, column: Column, groups: list[Bools]) -> Iterator[Row]:
    rows = study.cohort.rows
    values = None if column.kind == "text" else column.numbers()[rows]
    if values is not None and not _is_grade(values):
        by_mean = study.plan.analyses.roc.describe_as == "mean"
        split = [values[among & ~np.isnan(values)] for among in groups]
        ranked = split if by_mean else [column.ranking()[rows][among & ~np.isnan(values)] for among in groups]
        test, p = group_tests.compare_values(ranked[1:], by_mean) if len(groups) > 2 else ("welch", np.nan)
        places = max(_decimals(group, by_mean) for group in split)
        yield {
            "term": column.name,
            "group": Message("Mean (SD)") if by_mean else Message("Median (IQR)"),
            **{f"column_{place}": _described(group, by_mean, places) for place, group in enumerate(split)},
            **{"missing": np.isnan(values).sum(), "p": p, "test": Shown(test, TESTS[test])},
        }
        return
    codes, labels = column.levels.codes[rows], column.levels.labels
    if len(present := np.unique(codes[codes >= 0])) > MOST_LEVELS:
        raise Refusal(Message("“{column}” has too many different values to count.", column=column.name))
    counts = np.array(
        [np.bincount(codes[among] + 1, minlength=len(labels) + 1)[present + 1] for among in groups]
    )
    test, p = group_tests.compare_counts(counts[1:])
    yield {
        "term": column.name,
        "group": Message("n (%)"),
        "missing": np.sum(codes < 0),
        "p": p,
        "test": Shown(test, TESTS[test]),
    }
    for level, by_group in zip(present, counts.T, strict=True):
        shares = [
            Message("{count} ({share:percent})", count=count, share=count / total) if total else Dash(TOO_FEW)
            for count, total in zip(by_group, counts.sum(axis=1), strict=True)
        ]
        yield {
            "term": Shown(column.name, ""),
            "group": labels[level],
            **{f"column_{i}": s for i, s in enumerate(shares)},
        }


def _is_grade(values: Floats) -> bool:
    distinct = np.unique(values[~np.isnan(values)])
    return len(distinct) <= FEW_VALUES and bool(np.all(distinct % 1 == 0))


def _decimals(values: Floats, by_mean: bool) -> int:
    """Three digits of a typical value, or more if values differ little, but no finer than the data."""
    if not len(sizes := np.abs(values[values != 0])):
        return 0
    low, middle, high = quartiles(sizes)
    typical = np.clip(10 * (high - low) or middle, middle / 100, middle)
    wanted = max(2 - math.floor(math.log10(typical)), 0)
    given = next((k for k in range(wanted) if np.allclose(values.round(k), values, 1e-12, 0)), wanted)
    return min(wanted, given + (by_mean or given == 0))


def _described(values: Floats, by_mean: bool, places: int) -> Message | Dash:
    if len(values) < 1 + by_mean:
        return Dash(TOO_FEW)
    figures = (values.mean(), values.std(ddof=1)) if by_mean else quartiles(values)
    texts = [f"{figure:z.{places}f}" for figure in figures]
    if by_mean:
        return Message("{mean} ({sd})", mean=texts[0], sd=texts[1])
    return Message("{value} ({low} to {high})", value=texts[1], low=texts[0], high=texts[2])
