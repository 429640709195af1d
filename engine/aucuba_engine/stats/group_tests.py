"""The usual tests of a cohort table, from scipy.stats, which is slow to import."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from aucuba_engine.stats.arrays import Floats, Ints
from aucuba_engine.stats.intervals import SMALLEST_P

Test = Literal["mann_whitney", "kruskal_wallis", "welch", "chi_square", "fisher"]


def compare_values(groups: Sequence[Floats], by_mean: bool) -> tuple[Test, float]:
    from scipy import stats

    test: Test = "welch" if by_mean else "mann_whitney" if len(groups) == 2 else "kruskal_wallis"
    if min(map(len, groups)) < 1 + by_mean or np.ptp(np.concatenate(groups)) == 0:
        return test, np.nan
    if by_mean and min(np.ptp(group) for group in groups) == 0:
        return test, np.nan
    run: Any = {"welch": stats.f_oneway, "mann_whitney": stats.mannwhitneyu, "kruskal_wallis": stats.kruskal}[
        test
    ]
    return test, max(float(run(*groups, **({"equal_var": False} if by_mean else {})).pvalue), SMALLEST_P)


def compare_counts(counts: Ints) -> tuple[Test, float]:
    """Pearson's test without continuity correction, or Fisher's where an expected count is under 5."""
    from scipy import stats

    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return "chi_square", np.nan
    pearson = stats.chi2_contingency(counts, correction=False)
    if pearson.expected_freq.min() >= 5:
        return "chi_square", max(float(pearson.pvalue), SMALLEST_P)
    sampled = None if counts.shape == (2, 2) else stats.MonteCarloMethod(rng=np.random.default_rng(1))
    return "fisher", max(np.ravel(stats.fisher_exact(counts, method=sampled).pvalue)[0], SMALLEST_P)
