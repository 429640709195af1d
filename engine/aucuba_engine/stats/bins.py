"""Groups of patients by value. Equal values always share a group."""

import numpy as np

from aucuba_engine.stats.arrays import Floats, Ints


def quantile_cuts(values: Floats, groups: int) -> Floats:
    """The lowest value of every group but the first, for at most `groups` of about equal size."""
    ordered = np.sort(values)
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    if len(distinct) <= groups:
        return distinct[1:]
    # The first value above each quantile, so that a large tie at the bottom is a group of its own.
    above = np.searchsorted(distinct, ordered[np.arange(1, groups) * len(ordered) // groups - 1], "right")
    return distinct[np.unique(np.minimum(above, len(distinct) - 1))]


def group_of(values: Floats, cuts: Floats) -> Ints:
    """A value equal to a cut joins the group above it."""
    return np.searchsorted(cuts, values, "right")
