"""Independent pieces of work on several cores. numpy gives up Python's lock while it computes."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# More would mostly wait for that lock, and each holds its own working arrays.
MOST_THREADS = 4


def each(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """As `map`, in order. The first error ends it."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as threads:
        return list(threads.map(work, items))
