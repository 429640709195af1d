"""An AUC in plain words."""

import bisect
import math

from aucuba_engine.report.message import Message, Text
from aucuba_engine.stats.intervals import Estimate

BOUNDS = (0.6, 0.7, 0.8, 0.9)
GRADES = (Message("very poor"), Message("poor"), Message("fair"), Message("good"), Message("excellent"))


def graded(name: Text, auc: Estimate, apparent: bool = False) -> Message:
    figure = (
        Message("{name} has an apparent AUC of {auc:figure}", name=name, auc=auc)
        if apparent
        else Message("{name} has an AUC of {auc:figure}", name=name, auc=auc)
    )
    if math.isnan(auc.low):
        return Message("{finding}; these data can't show how sure that is.", finding=figure)
    if auc.high < 0.5:
        return Message("{finding}: it points the opposite way to the one stated.", finding=figure)
    if auc.low <= 0.5:
        return Message("{finding}: it may be no better than chance.", finding=figure)
    grade, worst, best = (GRADES[bisect.bisect(BOUNDS, round(value, 3))] for value in auc)
    if worst == best:
        return Message("{finding}: {grade} discrimination.", finding=figure, grade=grade)
    return Message(
        "{finding}: {grade} discrimination, though it could be anywhere from {worst} to {best}.",
        finding=figure,
        grade=grade,
        worst=worst,
        best=best,
    )
