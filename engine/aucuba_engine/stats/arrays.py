"""Array types, and the few array operations that several statistics share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def ratio(top: ArrayLike, bottom: ArrayLike) -> Any:
    """`top / bottom`, and NaN where `bottom` is zero. Scalars give a scalar."""
    return np.divide(top, np.where(np.equal(bottom, 0), np.nan, bottom))


def sums_by_bin(bins: Ints, weights: Floats, size: int) -> Floats:
    """Sum `weights` within each bin, along the last axis. Either may hold a batch of rows."""
    bins, weights = np.broadcast_arrays(bins, weights)
    if bins.ndim == 1:
        return np.bincount(bins, weights, size).astype(float)
    return np.array([np.bincount(*row, size) for row in zip(bins, weights, strict=True)], float)
