"""Array types, and the few array operations that several statistics share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

# Single precision, in which exponentials and logarithms are four times faster. Never for risks, which it rounds to 1.
Rough: Any = np.float32
MANY_ROWS = 400


def ratio(top: ArrayLike, bottom: ArrayLike) -> Any:
    """`top / bottom`, and NaN where `bottom` is zero. Scalars give a scalar."""
    return np.divide(top, np.where(np.equal(bottom, 0), np.nan, bottom))


def taken(values: NDArray[Any], places: Ints) -> Any:
    """At ascending, distinct `places` on the last axis. If that is all of them, nothing is copied."""
    return values if len(places) == values.shape[-1] else values.take(places, axis=-1)


def sums_by_bin(bins: Ints, weights: Floats, size: int) -> Floats:
    """Sum `weights` within each bin, along the last axis. Either may hold a batch of rows."""
    bins, weights = np.broadcast_arrays(bins, weights)
    if bins.ndim == 1:
        return np.bincount(bins, weights, size).astype(float)
    return np.array([np.bincount(*row, size) for row in zip(bins, weights, strict=True)], float)


def running(operation: np.ufunc, values: Floats) -> Floats:
    """Sums or products so far, along the last axis. With many rows, it is quicker to step through all at once."""
    if values.size < MANY_ROWS * values.shape[-1]:
        return operation.accumulate(values, axis=-1)
    totals = values.copy("K")
    for step in range(1, values.shape[-1]):
        operation(totals[..., step - 1], totals[..., step], out=totals[..., step])
    return totals


def ascending(values: Floats) -> tuple[Ints, Floats]:
    """The order that sorts finite values, and the values in it.

    Sorting is three times quicker than `argsort`, so each row's number rides in its value's last bits.
    """
    spare = (1 << len(values).bit_length()) - 1
    keys = np.array(values, float).view(np.int64)
    # As whole numbers, negative floats run backwards.
    np.bitwise_xor(keys, np.iinfo(np.int64).max, out=keys, where=keys < 0)
    keys &= ~spare
    keys |= np.arange(len(values))
    keys.sort()
    order = np.bitwise_and(keys, spare, out=keys)
    ordered = values[order]
    if (ordered[1:] < ordered[:-1]).any():
        # Some differ only in those bits.
        mended = np.argsort(ordered, kind="stable")
        return order[mended], ordered[mended]
    return order, ordered
