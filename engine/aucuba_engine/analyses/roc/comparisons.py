"""Paired tests between the AUCs."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from aucuba_engine.analyses import fields as f
from aucuba_engine.analyses.optimism import apparent_note
from aucuba_engine.analyses.pairing import (
    ALIKE,
    HOLM_METHOD,
    NESTED,
    NESTED_METHOD,
    difference_sentence,
    nested_cells,
    nested_notice,
    nested_test,
    with_holm,
)
from aucuba_engine.plan import PartialArea
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Fix, Notice, Severity
from aucuba_engine.report.report import Method, Section
from aucuba_engine.report.table import Row, Table, dashed
from aucuba_engine.stats.contrasts import all_equal, compare_by_influence
from aucuba_engine.stats.summaries import curves_cross
from aucuba_engine.study.slice import Slice
from aucuba_engine.study.study import Study

Pair = tuple[Slice, Slice]


def comparisons(study: Study) -> Section:
    return (
        study.keep((study.plan.predictors, "roc_comparisons"), lambda: _comparisons(study))
        if study.pairs()
        else Section()
    )


def _comparisons(study: Study) -> Section:
    pairs = study.pairs()
    rows = with_holm(pairs, [_row(study, *pair) for pair in pairs])
    nested = [pair for pair in pairs if nested_test(study, *pair)]
    fields = (*f.PAIR, f.N, f.DIFFERENCE, f.Z, f.P, f.P_HOLM, *f.LIKELIHOOD_RATIO)
    notes = apparent_note(piece for pair in pairs for piece in pair)
    tables = [Table.of("pairs", Message("AUCs compared"), fields, rows, notes)]
    if overall := list(_overall(study, nested)):
        tables.append(
            Table.of(
                "overall",
                Message("Test that all AUCs are equal"),
                (*f.WHO, f.N, f.CHI2, f.DF, f.P),
                overall,
                notes,
            )
        )
    methods = [Method(Message("AUCs were compared by DeLong's paired test."), ("delong1988",))]
    if len(study.compared) > 2:
        methods.append(HOLM_METHOD)
    if nested:
        methods.append(NESTED_METHOD)
    leading = [
        (pair, row) for pair, row in zip(pairs, rows, strict=True) if pair[0].part is study.headline_part
    ]
    worded = [(pair, row) for pair, row in leading[:3] if pair not in nested]
    return Section(
        (
            *(difference_sentence(*pair, row) for pair, row in worded),
            *apparent_note(piece for pair, _ in worded for piece in pair),
        ),
        (),
        tuple(tables),
        (*([nested_notice(nested)] if nested else []), *_crossing([pair for pair, _ in leading[:3]])),
        tuple(methods),
    )


def _row(study: Study, first: Slice, second: Slice) -> dict[str, Any]:
    row = {**first.labels, "other": second.predictor.name, "n": len(first)}
    difference = first.curve.auc - second.curve.auc
    if test := nested_test(study, first, second):
        invalid = dashed(dict.fromkeys(("difference_low", "difference_high", "z", "p"), np.nan), NESTED)
        return {**row, "difference": difference, **invalid, **nested_cells(test, first)}
    found = compare_by_influence(difference, first.influence, second.influence)
    row |= found._asdict()
    return dashed(row, ALIKE) if found.p == 1 else row


def _overall(study: Study, nested: list[Pair]) -> Iterator[Row]:
    for part in study.parts:
        slices = [study.slice(predictor, part, study.compared) for predictor in study.compared]
        if len(slices) > 2 and slices[0].usable and all(first.part is not part for first, _ in nested):
            test = all_equal(np.array([p.curve.auc for p in slices]), np.array([p.influence for p in slices]))
            yield {**part.labels, "n": len(slices[0]), **test._asdict()}


def _crossing(pairs: list[Pair]) -> list[Notice]:
    crossing = next((pair for pair in pairs if curves_cross(pair[0].curve, pair[1].curve)), None)
    if crossing is None:
        return []
    text = Message(
        "The curves of {first} and {second} cross, so a partial AUC over the range that matters may say more.",
        first=crossing[0].predictor.name,
        second=crossing[1].predictor.name,
    )
    fix = Fix(Message("Add a partial AUC"), ("analyses", "roc", "partial"), PartialArea(), view="partial_auc")
    return [Notice("curves_cross", text, Severity.NOTE, (fix,))]
