"""One outcome on some columns: logistic without follow-up and Cox with it, by Firth's penalty if need be."""

from typing import NamedTuple

import numpy as np

from aucuba_engine.stats import newton
from aucuba_engine.stats.arrays import Bools, Floats, Ints
from aucuba_engine.stats.censoring import FollowUp, before
from aucuba_engine.stats.contrasts import ChiSquare
from aucuba_engine.stats.cox import Cox
from aucuba_engine.stats.intervals import Estimate, Z, chi2_p
from aucuba_engine.stats.logistic import Logistic
from aucuba_engine.stats.newton import Fit

NO_TEST = ChiSquare(np.nan, np.nan, np.nan)
FIRTH_TOLERANCE = 1e-11


class Solution(NamedTuple):
    """A batch of fits, the columns that each could use, and which needed Firth's penalty."""

    fit: Fit
    used: Bools
    firth: Bools


class Regression:
    """`columns` is (p, n). Coefficients are for the standardised columns, after one for the intercept.

    A Cox model keeps the intercept's place and never uses it.
    """

    def __init__(self, columns: Floats, event: Bools, time: Floats | None) -> None:
        self.event, self.time = event, time
        self.centre: Floats = np.median(columns, axis=1)
        self.scale: Floats = np.where(np.ptp(columns, axis=1) > 0, columns.std(axis=1), 1)
        x = self.standardised(columns).T
        self.likelihood = Logistic(x, event) if time is None else Cox(x, time, event)
        self.everyone = np.ones((1, len(event)))

    def standardised(self, columns: Floats) -> Floats:
        rows = np.full((len(columns) + 1, columns.shape[1]), float(self.time is None))
        np.subtract(columns, self.centre[:, None], out=rows[1:])
        rows[1:] /= self.scale[:, None]
        return rows

    def in_own_units(self, beta: Floats, covariance: Floats) -> tuple[Floats, Floats]:
        """One fit's coefficients and standard errors, for the columns as they were given."""
        change = np.diag(np.append(1, 1 / self.scale))
        change[0, 1:] = -self.centre / self.scale
        return change @ beta, np.sqrt(np.abs(np.vecdot(change @ covariance, change)))

    def estimable(self, weights: Floats, free: Bools) -> Bools:
        at_zero = self.likelihood.at(np.zeros(free.shape), weights, np.arange(len(free)))
        return newton.independent(at_zero.information, free)

    def solve(self, weights: Floats, free: Bools, near: Floats | None = None) -> Solution:
        """With `near`, these are resamples: they start there, and stop sooner."""
        start = np.zeros(free.shape) if near is None else near * free
        tolerance = newton.EXACT if near is None else newton.RESAMPLED
        used = free.copy()
        used[:, 0] = self.time is None
        fit = newton.maximise(self.likelihood, weights, start, used, tolerance=tolerance)

        def again(fits: Ints, penalised: bool) -> None:
            if len(fits):
                own = used[fits]
                refit = newton.maximise(
                    self.likelihood,
                    weights[fits],
                    np.zeros(own.shape),
                    own,
                    firth=own if penalised else None,
                    tolerance=max(tolerance / 100, FIRTH_TOLERANCE) if penalised else tolerance,
                )
                for whole, part in zip(fit, refit, strict=True):
                    whole[fits] = part

        if len(failed := np.flatnonzero(fit.failed)):
            asked = used[failed]
            used[failed] = self.estimable(weights[failed], asked)
            again(failed[(used[failed] != asked).any(axis=1)], False)
        firth = fit.failed.copy()
        again(np.flatnonzero(firth), True)
        return Solution(fit, used, firth)

    def solve_once(self, free: Bools) -> Solution:
        return self.solve(self.everyone, free[None])

    def likelihood_ratio(self, whole: Solution, inner: Bools) -> ChiSquare:
        """That all columns but `inner` have no effect. Under Firth's penalty, both fits carry the whole's."""
        kept = whole.used & inner
        if not (df := int(whole.used.sum() - kept.sum())):
            return NO_TEST
        chi2 = float(self._loss(whole, np.zeros(kept.shape), kept)[0])
        return ChiSquare(chi2, df, chi2_p(chi2, df))

    def profile(self, whole: Solution) -> tuple[Estimate, Floats]:
        """Profile-likelihood intervals and likelihood-ratio p values, which Wald's can't replace under separation."""
        beta, count = whole.fit.coefficients[0], whole.used.shape[1]
        held = np.tile(np.eye(count, dtype=bool)[whole.used[0]], (2, 1))
        others, half = whole.used & ~held, len(held) // 2
        gap = np.repeat([-Z, Z], half) * (held @ whole.fit.se[0])
        for _ in range(40):
            root = np.sqrt(self._loss(whole, beta + held * gap[:, None], others))
            # The root of the loss is nearly linear in the gap.
            gap *= np.clip(Z / np.maximum(root, 1e-9), 0.25, 4) ** 0.8
            if np.allclose(root, Z, atol=1e-5):
                break
        low, high, p = np.full((3, count), np.nan)
        low[whole.used[0]], high[whole.used[0]] = np.split(
            held @ beta + np.where(abs(root - Z) < 0.01, gap, np.nan), 2
        )
        p[whole.used[0]] = chi2_p(self._loss(whole, np.zeros((half, count)), others[:half]), 1)
        return Estimate(beta, low, high), p

    def proportional_hazards(self, whole: Solution, groups: list[Bools]) -> list[ChiSquare]:
        """Score tests that each group's effect changes with Kaplan-Meier time (Grambsch and Therneau, 1994)."""
        assert isinstance(self.likelihood, Cox)
        assert self.time is not None
        follow_up = FollowUp(self.time, self.event.astype(int))
        trend = 1 - before(follow_up.table.survival)[follow_up.table.events > 0]
        _, score, information = self.likelihood.over_time(whole.fit.coefficients[0], trend)
        asked = np.array([np.append(whole.used, whole.used & group) for group in [~whole.used[0], *groups]])
        information = np.repeat(information, len(asked), axis=0)
        free = newton.independent(information, asked)
        chi2 = np.vecdot(score, np.matvec(newton.inverse(information, free), score))
        tests = zip(np.maximum(chi2[1:] - chi2[0], 0), free[1:].sum(axis=1) - free[0].sum(), strict=True)
        return [ChiSquare(value, df, chi2_p(value, df)) if df else NO_TEST for value, df in tests]

    def _loss(self, whole: Solution, start: Floats, free: Bools) -> Floats:
        """Twice the log-likelihood lost by holding the other coefficients at `start`."""
        penalty = np.broadcast_to(whole.used, free.shape) if whole.firth[0] else None
        fit = newton.maximise(self.likelihood, self.everyone, start, free, firth=penalty, tolerance=1e-9)
        return np.maximum(2 * (whole.fit.log_likelihood - fit.log_likelihood), 0)


def variance_inflation(columns: Floats, term: Ints) -> dict[int, float]:
    """By term, for independent columns. For a term of several, Fox and Monette's measure per coefficient."""
    if len(columns) < 2:
        return dict.fromkeys(term.tolist(), 1.0)
    correlation = np.corrcoef(columns)
    both = np.stack([correlation, np.linalg.inv(correlation)])
    members = {number: term == number for number in term.tolist()}
    return {k: np.linalg.det(both[:, own][:, :, own]).prod() ** (1 / own.sum()) for k, own in members.items()}
