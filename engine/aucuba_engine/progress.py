"""Progress through long work."""

import itertools
from collections.abc import Callable

# Called with (done, total). It cancels the work by raising.
Progress = Callable[[int, int], None]


def unwatched(done: int, total: int) -> None:
    """For work that nobody follows or cancels."""


def stepper(progress: Progress, total: int) -> Callable[[], None]:
    """Reports the start now, and one more step at each call."""
    progress(0, total)
    done = itertools.count(1)
    return lambda: progress(next(done), total)
