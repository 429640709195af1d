"""What every comparison of two predictors shares."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Notice
from aucuba_engine.report.report import Method
from aucuba_engine.stats.contrasts import ChiSquare
from aucuba_engine.stats.intervals import holm
from aucuba_engine.study.slice import Slice
from aucuba_engine.study.study import Study

NESTED = Message("This test is not valid for nested models on the patients they were fitted to.")
ALIKE = Message("The two separate the outcomes in exactly the same way, so their difference has no interval.")
NESTED_METHOD = Method(Message("Nested models were compared by the likelihood-ratio test."))
HOLM_METHOD = Method(Message("P values for several pairs were adjusted by Holm's method."), ("holm1979",))


def nested_test(study: Study, first: Slice, second: Slice) -> ChiSquare | None:
    """The likelihood-ratio test, where one predictor is inside the other and these rows fitted them."""
    if not (first.risk_is_apparent and second.risk_is_apparent and (first.is_apparent or second.is_apparent)):
        return None
    ours, theirs = first.predictor.model, second.predictor.model
    return study.keep((ours, theirs, "nested"), lambda: ours.likelihood_ratio(theirs))


def nested_cells(test: ChiSquare, piece: Slice) -> dict[str, float]:
    # The models were fitted to everyone, so their test says nothing of one subgroup.
    return {f"lr_{key}": value for key, value in test._asdict().items() if piece.part.subgroup is None}


def nested_notice(pairs: Sequence[tuple[Slice, Slice]]) -> Notice:
    text = Message(
        "Among {names}, one is part of another. On the patients they were fitted to, a test of their AUCs is not "
        "valid, so the likelihood-ratio test is given.",
        names=list(dict.fromkeys(piece.predictor.name for pair in pairs for piece in pair)),
    )
    return Notice("nested_models", text)


def with_holm(pairs: Sequence[tuple[Slice, Slice]], rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """`rows`, one for each pair, with `p_holm` added within each part of the cohort."""
    for part in {first.part for first, _ in pairs}:
        family = [row for (first, _), row in zip(pairs, rows, strict=True) if first.part is part]
        tested = [row for row in family if isinstance(row["p"], float)]
        for row, adjusted in zip(tested, holm(np.array([row["p"] for row in tested])), strict=True):
            row["p_holm"] = adjusted
    return rows


def difference_sentence(first: Slice, second: Slice, row: Mapping[str, Any]) -> Message:
    values = {
        "first": first.predictor.name,
        "second": second.name,
        "difference": row["difference"],
        "p": row["p_holm"],
    }
    if math.isnan(row["p"]):
        return Message("The AUC of {first} less that of {second} is {difference:figure}.", **values)
    if row["p_holm"] > row["p"]:
        return Message(
            "The AUC of {first} less that of {second} is {difference:figure}; Holm p {p:p}.", **values
        )
    return Message("The AUC of {first} less that of {second} is {difference:figure}; p {p:p}.", **values)
