"""One predictor in one part of the cohort: the unit that every analysis loops over."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from aucuba_engine.cohort import Cohort
from aucuba_engine.report.message import Text
from aucuba_engine.report.plot import Series
from aucuba_engine.stats import delong
from aucuba_engine.stats.arrays import Bools, Floats, Ints, taken
from aucuba_engine.stats.curve import Ranking, RocCurve
from aucuba_engine.study.parts import SAMPLE_NAMES, Part
from aucuba_engine.study.predictor import Predictor


@dataclass(frozen=True, eq=False)
class Slice:
    """Arrays here have one entry for each of `rows`, which index the cohort. Equal slices are one object."""

    cohort: Cohort
    predictor: Predictor
    part: Part
    rows: Ints

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def event(self) -> Bools:
        return taken(self.cohort.event, self.rows)

    @cached_property
    def events(self) -> int:
        return int(np.count_nonzero(self.event))

    @property
    def event_share(self) -> float:
        return self.events / len(self)

    @cached_property
    def score(self) -> Floats:
        return taken(self.predictor.score, self.rows)

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.score)

    @cached_property
    def curve(self) -> RocCurve:
        """For a yes-or-no outcome only: it knows nothing of censoring."""
        assert self.cohort.time is None
        return self.ranking.unweighted_curve(self.event)

    @cached_property
    def influence(self) -> Floats:
        return delong.influence(self.ranking, self.curve, self.event)

    def risk(self, horizon: float | None) -> Floats:
        return taken(self.predictor.risk(horizon), self.rows)

    @property
    def usable(self) -> bool:
        return self.events > 0 and (self.events < len(self) or self.cohort.time is not None)

    @property
    def is_apparent(self) -> bool:
        """Whether the score was fitted on these rows."""
        return self.predictor.is_model and not self.part.validates

    @property
    def risk_is_apparent(self) -> bool:
        return not self.predictor.is_ready and not self.part.validates

    @property
    def labels(self) -> dict[str, Any]:
        return {"predictor": self.predictor.name, **self.part.labels}

    @property
    def counts(self) -> dict[str, int]:
        return {"n": len(self), "events": self.events}

    @property
    def name(self) -> Text:
        return self.part.naming(self.predictor.name)

    def series(self, *details: Text) -> Series:
        """The predictor's look in every plot: its own colour, dashed in the development sample."""
        name = self.predictor.name
        stroke: Any = "dashed" if self.part.sample == "development" else "solid"
        sample = [SAMPLE_NAMES[self.part.sample]] if self.part.sample else []
        return Series(name, self.predictor.colour, stroke, name, (*sample, *details))
