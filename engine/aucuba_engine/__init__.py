"""Aucuba's engine: file -> columns -> cohort -> statistics -> report -> file."""

import os

__version__ = "0.1.0"

# The matrices here are thin, so BLAS threads only wait for each other: on a busy PC, several times longer.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
