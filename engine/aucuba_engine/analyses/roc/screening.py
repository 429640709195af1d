"""Screening hundreds or thousands of markers in the development rows."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from aucuba_engine.analyses import fields as f
from aucuba_engine.plan import PredictorChoice
from aucuba_engine.reading.dataset import Column
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Fix, Notice, NotReady, Severity
from aucuba_engine.report.report import Method, Section
from aucuba_engine.report.table import Field, Shown, Table
from aucuba_engine.stats import delong
from aucuba_engine.stats.arrays import Floats, Ints
from aucuba_engine.stats.intervals import false_discovery_rate
from aucuba_engine.stats.resampling import BATCH_CELLS
from aucuba_engine.stats.screening import Screened, screen
from aucuba_engine.study.rules import plain_rule, rule_cells
from aucuba_engine.study.study import Study

FDR = Field(
    "p_fdr",
    Message("FDR p"),
    "p",
    Message("The p value adjusted for the false discovery rate over all screened markers."),
    f.AUC.undefined,
)
CUTOFF = replace(f.CUTOFF, style="exact")
FIELDS = (f.PREDICTOR, f.METHOD, f.N, f.EVENTS, f.AUC, FDR, f.RULE, CUTOFF, f.SENSITIVITY, f.SPECIFICITY)
UNCORRECTED = Message(
    "The best of many markers flatters, as do Youden cutoffs: confirm them in new patients."
)
FROM_DATA = Shown("screening", Message("Direction from the data"))
STATED = Shown("screening", Message("Stated direction"))
BEST = 5


def screening(study: Study) -> Section:
    options = study.plan.analyses.roc
    names, from_data = options.screen, options.screen_directions_from_data
    if not names:
        every = candidates(study)
        fix = Fix(
            Message("Screen all {count:marker|markers}", count=len(every)),
            ("analyses", "roc", "screen"),
            every,
        )
        raise NotReady(Message("Pick the markers to screen."), *[fix] * bool(every))
    lower = frozenset(choice.column for choice in study.plan.predictors if choice.direction == "lower")
    signs, found = study.keep((names, lower, from_data), lambda: _screened(study, names, lower, from_data))
    test = delong.against_chance(found.auc, found.se, options.interval)
    adjusted = false_discovery_rate(found.or_exact(test.p))
    order = np.argsort(-found.auc, kind="stable")
    rules = [
        _rule(study.dataset[name], *cut)
        for name, *cut in zip(
            names, signs.tolist(), found.cutoff.tolist(), found.next_lower.tolist(), strict=True
        )
    ]
    flipped = {choice.column for choice in study.plan.predictors if choice.direction_from_data}
    columns: dict[str, Any] = {
        "method": np.array([FROM_DATA if from_data or name in flipped else STATED for name in names], object),
        "predictor": np.array(names, object),
        **{key: np.array([rule[key] for rule in rules], object) for key in ("rule", "cutoff")},
        "n": found.n.astype(int),
        "events": found.events.astype(int),
        **dict(zip(("auc", "auc_low", "auc_high"), test.auc, strict=True)),
        "p_fdr": adjusted,
        "sensitivity": found.sensitivity,
        "specificity": found.specificity,
    }
    row = {key: column[order] for key, column in columns.items()}
    notes = [
        UNCORRECTED,
        *[Message("Only the development sample is screened.")] * bool(study.plan.validation),
    ]
    summary = Message(
        "Of {count:marker|markers} screened, {found} had an FDR-adjusted p under 0.05. The highest AUC was that of {name}.",
        count=len(names),
        found=np.count_nonzero(adjusted < 0.05),
        name=names[order[0]],
    )
    methods = [
        Method(
            Message(
                "Markers were screened with the false discovery rate controlled by Benjamini and Hochberg's method."
            ),
            ("benjamini1995",),
        )
    ]
    if from_data:
        methods.append(Method(Message("In screening, each marker's direction was chosen from the data.")))
    return Section(
        (summary,),
        tables=(Table.of("screening", Message("Screening"), FIELDS, [row], notes, listing=len(names) > 100),),
        notices=tuple(_notices(study, names)),
        methods=tuple(methods),
        actions=tuple(_actions(study, {names[place]: signs[place] for place in order[:BEST]})),
    )


def _rule(column: Column, sign: int, cutoff: float, next_lower: float) -> dict[str, Any]:
    if not math.isfinite(cutoff):
        return {"rule": None, "cutoff": cutoff}
    # Most are plain short numbers, which are worded only when shown.
    if column.kind == "number" and not column.has_detection_limits and float(f"{cutoff:.7g}") == cutoff:
        return {"rule": plain_rule(sign), "cutoff": sign * cutoff + 0.0}
    return rule_cells(column, sign, cutoff, next_lower)


def candidates(study: Study) -> tuple[str, ...]:
    """Every column that could be a marker, other than those that define the outcome and the samples."""
    taken = [choice.column for choice in (study.plan.outcome, study.plan.validation) if choice]
    return tuple(
        name
        for name, c in study.dataset.columns.items()
        if c.is_rankable and not c.is_identifier and name not in taken
    )


def _screened(
    study: Study, names: tuple[str, ...], lower: frozenset[str | None], from_data: bool
) -> tuple[Ints, Screened]:
    cohort = study.cohort
    rows, event = cohort.rows[cohort.development], cohort.event[cohort.development]
    signs = np.array([-1 if name in lower else 1 for name in names])
    size = max(BATCH_CELLS // len(rows), 1)
    batches = []
    for start in range(0, len(names), size):
        study.progress(start, len(names))
        sign = signs[start : start + size]
        scores: Floats = sign[:, None] * np.array(
            [study.dataset[name].ranking()[rows] for name in names[start : start + size]]
        )
        found = np.array(screen(scores, event))
        if from_data and (flipped := Screened(*found).auc < 0.5).any():
            found[:, flipped] = screen(-scores[flipped], event)
            sign[flipped] *= -1
        batches.append(found)
    return signs, Screened(*np.concatenate(batches, axis=1))


def _notices(study: Study, names: tuple[str, ...]) -> Iterator[Notice]:
    notices = [notice for name in names for notice in study.dataset[name].notices]
    yield from notices[:20]
    if len(notices) > 20:
        text = Message(
            "The screened columns have {count} more notices: see the Data tab.", count=len(notices) - 20
        )
        yield Notice("more_notices", text, Severity.CAUTION)


def _actions(study: Study, best: dict[str, int]) -> Iterator[Fix]:
    from_data = study.plan.analyses.roc.screen_directions_from_data
    if not from_data:
        yield Fix(
            Message("Set each direction from the data"),
            ("analyses", "roc", "screen_directions_from_data"),
            True,
        )
    kept = tuple(choice for choice in study.plan.predictors if choice.label not in best)
    ticked = tuple(
        PredictorChoice(name, "lower" if sign < 0 else "higher", from_data) for name, sign in best.items()
    )
    yield Fix(
        Message("Tick the best {count}", count=len(best)),
        ("predictors",),
        study.plan.with_predictors(kept + ticked).predictors,
        view="roc_curves",
    )
