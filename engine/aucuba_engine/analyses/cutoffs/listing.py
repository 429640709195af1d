"""The table of all cutoffs."""

from dataclasses import replace

import numpy as np

from aucuba_engine.analyses import fields as f
from aucuba_engine.analyses.cutoffs.choosing import counts_at
from aucuba_engine.analyses.cutoffs.optimal import COUNTS
from aucuba_engine.report.message import Message
from aucuba_engine.report.plot import drawable
from aucuba_engine.report.report import Section
from aucuba_engine.report.table import Field, Row, Table
from aucuba_engine.study.rules import plain_rule
from aucuba_engine.study.slice import Slice
from aucuba_engine.study.study import Study

MOST_LISTED = 5_000
FIGURES = (
    *COUNTS,
    *(replace(field, bare=True) for field in (f.SENSITIVITY, f.SPECIFICITY, f.PPV, f.NPV)),
    f.YOUDEN,
)


def all_cutoffs(study: Study) -> Section:
    slices = study.slices()
    thinned = Message(
        "Past {most} different values, a predictor's cutoffs are thinned evenly.", most=MOST_LISTED
    )
    fields = (*f.WHO, f.RULE, Field("threshold", f.CUTOFF.title, "exact", f.CUTOFF.help), *FIGURES)
    notes = [thinned] * any(len(piece.curve.cutoffs) > MOST_LISTED for piece in slices)
    rows = [_rows(study, piece) for piece in slices]
    return Section(
        (Message("Each observed value is tried as a cutoff."),),
        tables=(Table.of("all_cutoffs", Message("All cutoffs"), fields, rows, notes, listing=True),),
    )


def _rows(study: Study, piece: Slice) -> Row:
    curve, predictor = piece.curve, piece.predictor
    cutoffs = curve.cutoffs[drawable(curve.sensitivity, curve.specificity, most=MOST_LISTED)]
    counts = counts_at(study, piece, cutoffs)
    rules = np.full(len(cutoffs), plain_rule(predictor.sign), object)
    values = predictor.sign * cutoffs + 0.0
    if len(special := np.flatnonzero(np.isin(cutoffs, predictor.worded_scores))):
        values = values.astype(object)
        for place in special:
            rules[place], values[place] = predictor.rule(cutoffs[place]).values()
    return {
        **piece.labels,
        "rule": rules,
        "threshold": values,
        **{c.key: getattr(counts, c.key) for c in FIGURES},
    }
