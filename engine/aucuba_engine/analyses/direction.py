"""A marker's direction never flips by itself: the user is told, and flips it."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Fix, Notice, Severity
from aucuba_engine.study.slice import Slice


def direction_notices(slices: Iterable[Slice]) -> Iterator[Notice]:
    for piece in slices:
        if piece.part.subgroup is None and piece.curve.auc < 0.5:
            yield below_half(piece)


def below_half(piece: Slice) -> Notice:
    predictor = piece.predictor
    if predictor.is_model or predictor.is_ready or piece.part.validates:
        text = Message("{name} ranks patients the wrong way round: its AUC is under 0.5.", name=piece.name)
        return Notice("auc_below_half", text, Severity.WARNING)
    if predictor.sign > 0:
        text = Message(
            "The AUC of {name} is under 0.5: here, lower values go with the event.", name=piece.name
        )
        flipped = replace(predictor.choice, direction="lower", direction_from_data=True)
    else:
        text = Message(
            "The AUC of {name} is under 0.5: here, higher values go with the event.", name=piece.name
        )
        flipped = replace(predictor.choice, direction="higher", direction_from_data=True)
    fix = Fix(Message("Flip its direction"), ("predictors", predictor.index), flipped)
    return Notice("auc_below_half", text, Severity.WARNING, (fix,))
