"""Harrell's bootstrap: repeat the fit or the choice in each resample, and judge it there and in the data."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from aucuba_engine.report.message import Message
from aucuba_engine.report.report import Method
from aucuba_engine.report.table import Dash
from aucuba_engine.stats.curve import Rankings, RocCurve
from aucuba_engine.stats.resampling import mean_of_estimable
from aucuba_engine.study.slice import Slice
from aucuba_engine.study.study import Study

APPARENT = Message(
    "Figures from the patients used to choose a cutoff or fit a model are apparent: they and their intervals tend "
    "to flatter. Corrected figures allow for that, but not for your own choice of markers."
)
MODEL_APPARENT = Message(
    "A model's figures on the patients it was fitted to are apparent, and tend to flatter."
)
_METHOD = Method(
    Message(
        "Optimism was estimated by the bootstrap, repeating the fit or the choice of cutoff in each resample."
    ),
    ("harrell1996",),
)


def resampled_curves(study: Study, piece: Slice) -> Iterator[tuple[RocCurve, RocCurve]]:
    """Batches of a refitted model's curves in the resamples, each with that fit's curve in the data."""
    event = piece.event
    for weights, risks, _ in study.refits(piece):
        rankings = Rankings(risks)
        yield rankings.curve(weights * event, weights * ~event), rankings.curve(event, ~event)


def auc_optimism(study: Study, piece: Slice) -> float | None:
    """For a model on its development rows, with a yes-or-no outcome."""

    def work() -> float:
        gaps = [resampled.auc - original.auc for resampled, original in resampled_curves(study, piece)]
        return float(mean_of_estimable(np.concatenate([[], *gaps])))

    return study.resampled((piece, "auc_optimism"), work)


def corrected(study: Study, apparent: Any, optimism: Any, low: float = 0, high: float = 1) -> Any:
    """The cell for a corrected figure."""
    return Dash(study.not_resampled) if optimism is None else np.clip(apparent - optimism, low, high)


def optimism_methods(study: Study) -> tuple[Method, ...]:
    return (_METHOD, *study.resampling_method) if study.resamples else ()


def apparent_note(slices: Iterable[Slice]) -> list[Message]:
    """The footnote for a table that has no corrected figures."""
    return [MODEL_APPARENT] * any(piece.is_apparent for piece in slices)
