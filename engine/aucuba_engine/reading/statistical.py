"""SPSS, Stata and SAS files."""

import io
from dataclasses import replace
from typing import Any

import numpy as np

from aucuba_engine.reading.grid import check_size, damaged
from aucuba_engine.reading.table import Coding, RawTable, table_of
from aucuba_engine.reading.values import key, tidy

READERS = {".sav": "read_sav", ".zsav": "read_sav", ".dta": "read_dta", ".sas7bdat": "read_sas7bdat"}


def read_statistical(source: str, data: bytes, suffix: str, encoding: str | None) -> RawTable:
    import pyreadstat  # Slow to import, and few files need it.

    read = getattr(pyreadstat, READERS[suffix])
    options = {"output_format": "dict", "encoding": encoding, "user_missing": READERS[suffix] == "read_sav"}
    try:
        _, about = read(io.BytesIO(data), metadataonly=True, **options)
        check_size(source, about.number_rows or 0, about.number_columns)
        columns, about = read(io.BytesIO(data), **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError):
        raise damaged(source) from None
    table = table_of(source, columns)
    for place, name in enumerate(table.headers if len(table.row_numbers) else ()):
        if about.readstat_variable_types[name] == "float":
            # Single precision turned the 0.13 that was typed into 0.12999999523.
            table.grid.numbers[:, place] = table.grid.numbers[:, place].astype(np.float32).astype(str)
    coded = {*about.variable_value_labels, *about.missing_ranges}
    return replace(table, codings={name: _coding(about, name) for name in table.headers if name in coded})


def _coding(about: Any, name: str) -> Coding:
    labels = about.variable_value_labels.get(name, {})
    spans = [(span["lo"], span["hi"]) for span in about.missing_ranges.get(name, ())]
    # SPSS's LOWEST and HIGHEST come as infinities, which a project file can't hold.
    numeric = np.nan_to_num([span for span in spans if not isinstance(span[0], str)]).tolist()
    return Coding(
        {key(code): tidy(label) for code, label in labels.items() if label.strip()},
        tuple(map(tuple, numeric)),
        tuple(key(low) for low, _ in spans if isinstance(low, str)),
    )
