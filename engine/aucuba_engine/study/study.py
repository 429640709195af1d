"""A plan applied to a dataset. Whatever is worked out once is kept for every view."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace

from aucuba_engine.cohort import Cohort, select_cohort
from aucuba_engine.fitting.design import one_outcome_only
from aucuba_engine.plan import Analyses, Figures, Plan
from aucuba_engine.progress import Progress, unwatched
from aucuba_engine.reading.dataset import Dataset
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import NotReady
from aucuba_engine.report.report import Method
from aucuba_engine.stats.arrays import Bools, Floats, Ints, taken
from aucuba_engine.stats.resampling import bootstrap_weights
from aucuba_engine.stats.selection import Pulse
from aucuba_engine.study import parallel
from aucuba_engine.study.parts import Horizon, Part, horizon_at, split
from aucuba_engine.study.predictor import Predictor
from aucuba_engine.study.slice import Slice

T = TypeVar("T")
R = TypeVar("R")

DEFAULT_RESAMPLES = 500
# Past both of these, optimism is negligible and resampling is off unless the plan asks for it.
LARGE_SAMPLE, LARGE_GROUP = 20_000, 1_000
MOST_COMPARED = 12
FEWEST_PARALLEL_ROWS = 20_000
MOST_KEPT_WEIGHTS = 40_000_000
# What was worked out for a predictor stays when it is unticked or changed, up to this many rows of them in all.
MOST_UNUSED_VALUES = 100_000


class Refits(NamedTuple):
    """A batch of resamples of a slice: how often each row was drawn, and the model fitted to each."""

    weights: Floats
    risks: Floats
    # Which of the model's columns it kept.
    used: Bools


class Study:
    """`progress` may raise to cancel. A `quick` study does no new resampling, and notes if it was wanted."""

    def __init__(
        self,
        dataset: Dataset,
        plan: Plan,
        progress: Progress = unwatched,
        *,
        quick: bool = False,
        earlier: "Study | None" = None,
    ) -> None:
        self.dataset = dataset
        self.plan = plan
        self.progress = progress
        self.quick = quick
        self.wants_resampling = False
        self._basis = replace(plan, predictors=(), analyses=Analyses(), figures=Figures(), word_report={})
        self._kept: dict[Hashable, Any] = {}
        self._known = ticked = set(enumerate(plan.predictors))
        same = earlier is not None and earlier.dataset is dataset and earlier._basis == self._basis
        if earlier and same and len(earlier._known - ticked) * len(dataset) <= MOST_UNUSED_VALUES:
            self._kept, self._known = earlier._kept, earlier._known | ticked

    def keep(self, key: Hashable, work: Callable[[], T]) -> T:
        """`work()`, done once. `key` must hold every predictor and analysis option that the work depends on."""
        if key not in self._kept:
            self.progress(0, 0)
            # An export and the window may both get here. The first result stands, for identity matters.
            self._kept.setdefault(key, work())
        return self._kept[key]

    def each(self, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """As `map`, on several cores where each piece is long enough to gain by it."""
        small = self.quick and len(self.dataset) < FEWEST_PARALLEL_ROWS
        return [work(item) for item in items] if small else parallel.each(work, items)

    @property
    def cohort(self) -> Cohort:
        return self.keep("cohort", lambda: select_cohort(self.dataset, self.plan))

    @cached_property
    def predictors(self) -> list[Predictor]:
        cohort, choices = self.cohort, self.plan.predictors
        if not choices:
            raise NotReady(Message("Tick at least one marker."))
        pulse = partial(self.progress, 0, 0)
        return [
            self.keep((choice, index), partial(Predictor, choice, index, cohort, self.plan, pulse))
            for index, choice in enumerate(choices)
        ]

    @property
    def parts(self) -> list[Part]:
        return self.keep("parts", lambda: split(self.cohort, self.plan))

    @property
    def compared(self) -> list[Predictor]:
        """The predictors that are plotted and compared."""
        return self.predictors[:MOST_COMPARED]

    @property
    def headline_part(self) -> Part:
        """The part that sentences speak of: everyone, in the validation sample if there is one."""
        return self.parts[bool(self.plan.validation)]

    @property
    def horizons(self) -> list[Horizon]:
        return [horizon_at(typed, self.plan) for typed in sorted(set(self.plan.horizons))]

    @property
    def prevalence(self) -> float | None:
        return None if self.plan.timed else self.plan.prevalence

    def slice(self, predictor: Predictor, part: Part, shared_with: Iterable[Predictor] = ()) -> Slice:
        """The rows of `part` that `predictor`, and each of `shared_with`, has a value for."""
        narrowing = frozenset(
            other for other in shared_with if self._has_gaps(other) and other is not predictor
        )

        def cut() -> Slice:
            mask: Bools = np.logical_and.reduce([part.mask, *(p.complete for p in (predictor, *narrowing))])
            if narrowing and len(whole := self.slice(predictor, part)) == mask.sum():
                return whole
            rows = part.rows if np.array_equal(mask, part.mask) else np.flatnonzero(mask)
            return Slice(self.cohort, predictor, part, rows)

        return self.keep((predictor, part, narrowing), cut)

    def every_slice(self) -> list[Slice]:
        return [self.slice(predictor, part) for part in self.parts for predictor in self.ticked]

    def slices(self, *, shared: bool = False) -> list[Slice]:
        """The usable slices of the first predictors: on their own rows, or on the rows that all have."""
        # A predictor that can't be judged itself takes no rows from the others.
        compared = [p for p in self.compared if any(self.slice(p, part).usable for part in self.parts)]
        every = (self.slice(p, part, compared if shared else ()) for part in self.parts for p in compared)
        if usable := [piece for piece in every if piece.usable]:
            return usable
        raise one_outcome_only([predictor.name for predictor in compared or self.compared])

    def pairs(self) -> list[tuple[Slice, Slice]]:
        """Each two predictors within each part, in the plan's order, on the rows that both have."""
        pairs = (
            (self.slice(first, part, [second]), self.slice(second, part, [first]))
            for part in self.parts
            for first, second in itertools.combinations(self.compared, 2)
        )
        return [pair for pair in pairs if pair[0].usable]

    def development(self, predictor: Predictor) -> Slice:
        """The rows that its model is fitted to."""
        return self.slice(predictor, self.parts[0])

    def development_of(self, piece: Slice) -> Slice:
        """Where cutoffs for `piece` are chosen: the same predictor and subgroup, in the development rows."""
        part = next(p for p in self.parts if p.subgroup == piece.part.subgroup and not p.validates)
        return self.slice(piece.predictor, part)

    def everyone_of(self, piece: Slice) -> Slice:
        """The same predictor and sample, in all subgroups together."""
        return self.slice(piece.predictor, self.parts[piece.part.validates])

    @cached_property
    def resamples(self) -> int:
        if self.plan.resamples is not None:
            return self.plan.resamples
        rows = np.count_nonzero(self.cohort.development)
        events = np.count_nonzero(self.cohort.event & self.cohort.development)
        return 0 if rows > LARGE_SAMPLE and min(events, rows - events) >= LARGE_GROUP else DEFAULT_RESAMPLES

    def resampled(self, key: Hashable, work: Callable[[], T]) -> T | None:
        """As `keep`, for work that resamples. None when it is off or put off: see `not_resampled`."""
        if self.resamples and (key in self._kept or not self.quick):
            return self.keep(key, work)
        self.wants_resampling = self.resamples > 0
        return None

    @property
    def not_resampled(self) -> Message:
        """The reason for a dash where `resampled` gave None."""
        if self.resamples:
            return Message("Still resampling…")
        if self.plan.resamples == 0:
            return Message("Resampling is switched off.")
        return Message("Resampling is off by default for this many patients, where optimism is negligible.")

    def bootstrap(self, piece: Slice) -> Iterator[Floats]:
        """Batches of how often each row was drawn: alike for every slice of a sample, so differences are paired."""
        return (taken(drawn, places) for drawn, places, _ in self._draws(piece))

    def refits(self, piece: Slice, horizon: float | None = None) -> Iterator[Refits]:
        """The same resamples, with the predictor's model fitted to each. Those where that fails are dropped."""
        model = piece.predictor.model
        for index, (drawn, places, pulse) in enumerate(self._draws(piece)):
            fits = self.keep((model, index), partial(model.refit, drawn, pulse))
            risks = taken(model.risks(fits, horizon), places)
            if (fitted := ~np.isnan(risks[:, 0])).any():
                kept = slice(None) if fitted.all() else fitted
                yield Refits(taken(drawn, places)[kept], risks[kept], fits.coefficients[kept, 1:] != 0)

    @property
    def shared_controls(self) -> Message:
        return Message(
            "Each level of “{column}” is set against all patients without the event.",
            column=self.plan.subgroup,
        )

    @property
    def resampling_method(self) -> tuple[Method, ...]:
        text = Message("Bootstrap figures use {count} unstratified resamples.", count=self.resamples)
        return (Method(text),) if self.resamples else ()

    @property
    def ticked(self) -> list[Predictor]:
        """Perhaps none: screening and the cohort table need no predictor."""
        return self.predictors if self.plan.predictors else []

    def _has_gaps(self, predictor: Predictor) -> bool:
        return self.keep((predictor, "gaps"), lambda: not predictor.complete.all())

    def _draws(self, piece: Slice) -> Iterator[tuple[Floats, Ints, Pulse]]:
        """Batches of weights for the whole sample, with the places of the slice's rows in it."""
        in_sample = self.cohort.development != piece.part.validates
        places, rows, done = (np.cumsum(in_sample) - 1)[piece.rows], int(in_sample.sum()), 0
        for drawn in self._weights(rows):
            (pulse := partial(self.progress, done, self.resamples))()
            done += len(drawn)
            yield drawn, places, pulse

    def _weights(self, rows: int) -> Iterator[Floats]:
        fresh = bootstrap_weights(rows, self.resamples, self.plan.seed)
        if rows * self.resamples > MOST_KEPT_WEIGHTS:
            return fresh
        # No row is drawn anywhere near 255 times.
        kept = self.keep(("weights", rows), lambda: [batch.astype(np.uint8) for batch in fresh])
        return (batch.astype(float) for batch in kept)
