"""New columns, made from others."""

import itertools
from dataclasses import replace

import numpy as np

from aucuba_engine.plan import ColumnSettings, NewColumn
from aucuba_engine.reading.cells import Cells
from aucuba_engine.reading.column import Column
from aucuba_engine.reading.grid import Grid
from aucuba_engine.reading.table import listed
from aucuba_engine.reading.values import spell
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Notice, Refusal
from aucuba_engine.stats.arrays import Floats, Ints

_ARITHMETIC = {"ratio": np.divide, "product": np.multiply, "sum": np.add, "difference": np.subtract}
_QUANTILES = {"median": [1 / 2], "tertiles": [1 / 3, 2 / 3]}


def empty_cells(size: int) -> Cells:
    return _cells(np.full(size, np.nan))


def _cells(numbers: Floats, codes: Ints | None = None, texts: tuple[str, ...] = ()) -> Cells:
    codes = np.zeros(len(numbers), np.int32) if codes is None else codes
    return Cells(Grid(numbers[:, None], codes[:, None], ("", *texts)), 0)


def derive(recipe: NewColumn, blank: Column, first_file_size: int) -> Column:
    """Fills `blank` from its sources. What can't be made refuses when it is used."""
    count = len(blank.sources)
    try:
        if recipe.operation in _ARITHMETIC:
            complete = count == 2 or (count > 2 and recipe.operation in ("sum", "product"))
        else:
            complete = count == 1 and (recipe.operation != "cuts" or bool(recipe.cuts))
        if not complete:
            raise Refusal(
                Message(
                    "The new column “{column}” has the wrong number of columns or cuts.", column=recipe.name
                )
            )
        if recipe.operation == "cuts" or recipe.operation in _QUANTILES:
            return _groups(recipe, blank, first_file_size)
        return _calculate(recipe, blank)
    except Refusal as refusal:
        return replace(blank, obstacle=refusal)


def _calculate(recipe: NewColumn, blank: Column) -> Column:
    dated = recipe.operation == "difference" and any(source.kind == "date" for source in blank.sources)
    inputs = np.array([source.days() if dated else source.numbers() for source in blank.sources])
    with np.errstate(all="ignore"):
        values = (
            np.log(inputs[0]) if recipe.operation == "log" else _ARITHMETIC[recipe.operation].reduce(inputs)
        )
        # Equal results must tie, though 0.3 / 0.1 and 3 / 1 differ in their last binary digit.
        largest = abs(inputs).max(axis=0) if recipe.operation in ("sum", "difference") else abs(values)
        scale = 10 ** np.clip(11 - np.floor(np.log10(largest)), 0, 300)
        values = np.round(values * scale) / scale
    undefined = ~np.isfinite(values) & ~np.isnan(inputs).any(axis=0)
    values[undefined] = np.nan
    text = Message(
        "“{column}” can't be calculated in these rows, where it counts as missing: {rows}.",
        column=recipe.name,
        rows=listed(blank.row_numbers[undefined]),
    )
    remarks = (Notice("undefined_values", text),) if undefined.any() else ()
    return replace(blank, parts=(_cells(values),), remarks=remarks)


def _groups(recipe: NewColumn, blank: Column, first_file_size: int) -> Column:
    ranking = blank.sources[0].ranking()
    passes, below, above = (
        (np.greater_equal, "<", "≥") if recipe.cut_joins == "higher" else (np.greater, "≤", ">")
    )
    cuts = list(recipe.cuts)
    if recipe.operation in _QUANTILES:
        known = blank.sources[0].numbers()[:first_file_size]
        if not len(known := known[~np.isnan(known)]):
            return blank
        # The label shows the very cut that is used: the shortest number that splits the rows alike.
        cuts = [
            next(
                short
                for short in (float(f"{cut:.{digits}g}") for digits in range(4, 18))
                if (passes(known, short) == passes(known, cut)).all()
            )
            for cut in np.quantile(known, _QUANTILES[recipe.operation])
        ]
    cuts = sorted(set(cuts))
    middle = (f"{above} {spell(low)}, {below} {spell(high)}" for low, high in itertools.pairwise(cuts))
    labels = (f"{below} {spell(cuts[0])}", *middle, f"{above} {spell(cuts[-1])}")
    codes = np.where(np.isnan(ranking), 0, 1 + passes(ranking[:, None], cuts).sum(axis=1))
    settings = ColumnSettings(
        "text",
        missing=blank.settings.missing,
        order=blank.settings.order or labels[:: -1 if recipe.descending else 1],
    )
    return replace(blank, parts=(_cells(np.full(len(codes), np.nan), codes, labels),), settings=settings)
