"""Progress through an export, counted in tables and figures."""

import itertools
from collections.abc import Callable

# Called with (done, total). It cancels the export by raising.
Progress = Callable[[int, int], None]


def stepper(progress: Progress, total: int) -> Callable[[], None]:
    """Reports the start now, and one more step at each call."""
    progress(0, total)
    done = itertools.count(1)
    return lambda: progress(next(done), total)
