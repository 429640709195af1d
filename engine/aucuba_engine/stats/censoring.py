"""Censored follow-up: inverse-probability weights, and the Aalen-Johansen cumulative incidence.

At a tied time, events come before censorings. Weights are shaped (n,), or (batch, n) for resamples.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aucuba_engine.stats.arrays import Bools, Floats, Ints, running, sums_by_bin

NON_EVENT, EVENT, COMPETING = range(3)
# What no event means where there is follow-up.
CENSORED = NON_EVENT
COARSE_STEPS = 12
MOST_KEPT_CELLS = 2_500_000


class Incidence(NamedTuple):
    value: Floats
    se: Floats


class LifeTable:
    """Patients leaving at each step of time, from counts shaped (..., status, step)."""

    def __init__(self, counts: Floats) -> None:
        self.censored, self.events, self.competing = np.moveaxis(counts, -2, 0)
        self.failed: Floats = self.events + self.competing
        self.at_risk: Floats = from_the_end(self.failed + self.censored)

    @cached_property
    def survival(self) -> Floats:
        """Free of every kind of event, after each step."""
        return running(np.multiply, 1 - share(self.failed, self.at_risk))

    @cached_property
    def uncensored(self) -> Floats:
        """Reverse Kaplan-Meier, after each step."""
        return running(np.multiply, 1 - share(self.censored, self.at_risk - self.failed))

    @cached_property
    def incidence(self) -> Floats:
        return running(np.add, before(self.survival) * share(self.events, self.at_risk))

    @cached_property
    def se(self) -> Floats:
        """Of the incidence, by the delta method: Greenwood's where nothing competes."""
        reached, risk = self.incidence, self.at_risk
        greenwood = share(self.failed, risk * (risk - self.failed))
        each = share(before(self.survival), risk)
        cross = each * share(self.events, risk)
        own = each * cross * (risk - self.events)
        variance = (
            reached**2 * np.cumsum(greenwood, axis=-1)
            - 2 * reached * np.cumsum(reached * greenwood + cross, axis=-1)
            + np.cumsum(reached * (reached * greenwood + 2 * cross) + own, axis=-1)
        )
        certain = (self.survival == 0) & (np.cumsum(self.competing, axis=-1) == 0)
        return np.sqrt(np.where(certain, 0, np.maximum(variance, 0)))


class FollowUp:
    """Follow-up sorted once, to be counted under any weights."""

    def __init__(self, time: Floats, status: Ints) -> None:
        self.time, self.status = time, status
        self.times, self.place = np.unique(time, return_inverse=True)
        self._merged: dict[float, tuple[Ints, int]] = {}

    @cached_property
    def event(self) -> Bools:
        return self.status == EVENT

    @cached_property
    def cell(self) -> Ints:
        """Each row's cell in a (status, time) table."""
        return self.place + len(self.times) * self.status.astype(np.intp)

    @cached_property
    def table(self) -> LifeTable:
        """With a step for each of `times`."""
        return self.table_under(None)

    def table_under(self, weights: Floats | None) -> LifeTable:
        return LifeTable(_counts(self.cell, weights, 3, len(self.times)))

    def table_by_group(self, group: Ints, size: int) -> LifeTable:
        steps = len(self.times)
        return LifeTable(_counts(self.cell + 3 * steps * group.astype(np.intp), None, size, 3, steps))

    def cases(self, horizon: float) -> Bools:
        return self.event & (self.time <= horizon)

    def ipcw(self, horizon: float, weights: Floats | None = None) -> tuple[Floats, Floats]:
        """Each row's weight as a case and as a control. A competing event by the horizon is a control."""
        weights, cases = self.reweighted(horizon, weights), self.cases(horizon)
        return weights * cases, weights * ~cases

    def reweighted(self, horizon: float, weights: Floats | None = None) -> Floats:
        """Those censored by the horizon weigh nothing, and the rest make up for them."""
        cells, steps = self.merged(horizon)
        weight = share(np.ones(1), before(LifeTable(_counts(cells, weights, 3, steps)).uncensored))
        beyond = weight * (np.arange(steps) == steps - 1)
        own = np.concatenate([beyond, weight, weight], axis=-1).take(cells, axis=-1)
        return own if weights is None else np.multiply(own, weights, out=own)

    def through_weights(self, horizon: float, influence: Floats) -> Floats:
        """What each row adds to an IPCW estimate's error by its part in estimating the weights.

        `influence` is each row's share of the error if the weights were known.
        """
        table = self.table
        at = sums_by_bin(self.place, influence, len(self.times))
        if_censored = share((from_the_end(at) - at) * (self.times <= horizon), table.at_risk)
        expected = np.cumsum(if_censored * share(table.censored, table.at_risk))
        return np.concatenate([if_censored - expected, -expected, -expected]).take(self.cell)

    def incidence_by_group(self, horizon: float, group: Ints, size: int) -> Incidence:
        """For each group in range(size). NaN if empty, or if follow-up ends early with anyone censored last."""
        cells, steps = self.merged(horizon)
        table = LifeTable(_counts(cells + 3 * steps * group.astype(np.intp), None, size, 3, steps))
        value = _at_the_end(table, empty=np.nan)
        return Incidence(value, np.where(np.isnan(value), np.nan, table.se[..., -1]))

    def among(
        self, horizon: float, reached: Ints, size: int, weights: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """The patients with `reached >= k`, and their incidence (0 if there is none), for k in range(size)."""
        cells, steps = self.merged(horizon)
        counts = from_the_end(_counts(size * cells + reached, weights, 3, steps, size))
        # A few thresholds at a time stay in the processor's cache.
        pieces = np.array_split(counts, np.clip(counts.size // 100_000, 1, size), axis=-1)
        tables = (LifeTable(np.moveaxis(piece, -1, -3)) for piece in pieces)
        found = [(table.at_risk[..., 0], _at_the_end(table, empty=0)) for table in tables]
        patients, incidence = np.concatenate(found, axis=-1)
        return patients, incidence

    def coarse(self, horizon: float) -> "FollowUp":
        """With at most COARSE_STEPS steps before the horizon, for work that is repeated in every resample."""
        cells, steps = self.merged(horizon)
        if steps - 2 <= COARSE_STEPS:
            return self
        step = cells % steps
        early = step < steps - 2
        # Of those censored within a coarse step, the first half leave before its events and the rest after.
        place = step * COARSE_STEPS / (steps - 2)
        place = np.where(self.status == CENSORED, np.round(place), np.floor(place) + 0.5)
        return FollowUp(np.where(early, horizon * place / (COARSE_STEPS + 1), self.time), self.status)

    def merged(self, horizon: float) -> tuple[Ints, int]:
        """Each row's cell in a (status, step) table, and the number of steps.

        A run of events and the censorings after it make one step, which changes no product-limit estimate.
        The last two steps hold those censored at the horizon, and those followed beyond it.
        """
        if (found := self._merged.get(horizon)) is None:
            table = self.table
            leaving = np.column_stack([table.failed, table.censored]).ravel() > 0
            censoring = np.flatnonzero(leaving) % 2
            step_of = np.zeros(len(leaving), np.intp)
            step_of[leaving] = np.cumsum(np.diff(censoring, prepend=0) < 0)
            censored, beyond = self.status == CENSORED, self.time > horizon
            step = step_of[2 * self.place + censored]
            steps = int(step.max(where=~beyond, initial=0)) + 3
            step[censored & (self.time == horizon)] = steps - 2
            cells = np.where(beyond, steps - 1, step + steps * self.status.astype(np.intp))
            if len(self._merged) * len(cells) > MOST_KEPT_CELLS:
                self._merged.clear()
            found = self._merged[horizon] = cells, steps
        return found


def share(top: Floats, bottom: Floats) -> Floats:
    """`top / bottom`, and 0 where nobody is left."""
    return top / np.where(bottom > 0, bottom, np.inf)


def before(curve: Floats) -> Floats:
    """A curve that starts at 1, just before each step."""
    return np.concatenate([np.ones_like(curve[..., :1]), curve[..., :-1]], axis=-1)


def from_the_end(values: Floats) -> Floats:
    """The sum of each value and those after it."""
    return running(np.add, values[..., ::-1])[..., ::-1]


def _counts(cells: Ints, weights: Floats | None, *shape: int) -> Floats:
    sums = sums_by_bin(cells, np.ones(cells.shape[-1]) if weights is None else weights, math.prod(shape))
    return sums.reshape(*sums.shape[:-1], *shape)


def _at_the_end(table: LifeTable, empty: float) -> Floats:
    known = (table.at_risk[..., -2] > 0) | (table.survival[..., -1] == 0)
    value = np.where(known, np.minimum(table.incidence[..., -1], 1), np.nan)
    return np.where(table.at_risk[..., 0] > 0, value, empty)
